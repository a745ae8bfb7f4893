#include "ui/lessons/prose.h"

#include "lesson/glossary.h"
#include "ui/widgets.h"

#include <QRegularExpression>
#include <QTextBlock>
#include <QTextDocument>
#include <boost/json.hpp>

namespace crossings::ui {
namespace {

QString withGlossaryLinks(const QString& markdown) {
    static const QRegularExpression bold(R"((?<!\[)\*\*([^*`]+)\*\*)");
    QString linked;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : bold.globalMatch(markdown)) {
        if (const lesson::Term* term = lesson::findTerm(match.captured(1).simplified().toStdString())) {
            linked += markdown.mid(done, match.capturedStart() - done);
            linked += QString("[%1](<%2%3>)").arg(match.captured(), glossaryLink, qt(term->name));
            done = match.capturedEnd();
        }
    }
    return linked + markdown.mid(done);
}

QLabel* makeRichLabel(const QString& html, const char* role) {
    QLabel* label = makeWrappedLabel({}, role);
    label->setTextFormat(Qt::RichText);
    label->setText(html);
    return label;
}

} // namespace

void readProse(const std::string& markdown, QTextDocument& into) {
    static const QRegularExpression unit(R"((\d) (?=(?:[KMGT]iB|B|[mµn]?s)\b))"); // which stays on its number's line
    into.setMarkdown(withGlossaryLinks(qt(markdown).replace("![", "[").replace(unit, "\\1\u00a0")),
                     QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                         QTextDocument::MarkdownNoHTML);
}

boost::json::array proseAsJson(const std::string& markdown) {
    QTextDocument document;
    readProse(markdown, document);
    boost::json::array paragraphs;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        boost::json::array runs;
        if (block.textList() != nullptr) {
            runs.push_back(boost::json::object{{"text", "• "}});
        }
        for (const auto& [start, length, format] : block.textFormats()) {
            boost::json::object run{{"text", block.text().mid(start, length).toStdString()}};
            const bool isCode = format.fontFixedPitch() || block.blockFormat().hasProperty(QTextFormat::BlockCodeFence);
            for (const auto& [name, holds] : {std::pair("bold", format.fontWeight() > QFont::Normal),
                                              {"italic", format.fontItalic()},
                                              {"code", isCode}}) {
                if (holds) {
                    run[name] = true;
                }
            }
            if (format.isAnchor()) {
                run["link"] = format.anchorHref().toStdString();
            }
            runs.push_back(std::move(run));
        }
        if (!runs.empty()) {
            paragraphs.push_back(std::move(runs));
        }
    }
    return paragraphs;
}

QLabel* makeProse(const std::string& markdown, const Theme& theme) {
    QTextDocument document;
    readProse(markdown, document);
    QString html = document.toHtml();
    html.replace(QRegularExpression("<body [^>]*>"), "<body>").replace(QRegularExpression("font-size:[^;]*;"), "");
    html.replace(QRegularExpression(" color:#[0-9a-f]*;"), "color:" + theme.accent.name() + ";");
    html.replace(QRegularExpression("font-family:[^;]*;"), "font-family:'Source Code Pro';");
    return makeRichLabel(html, "prose");
}

QLabel* makeCodeInset(const std::vector<lesson::CodeLine>& lines) {
    static const QRegularExpression joint(R"((?<=[(\[])|(?=\.[a-zA-Z]))");
    QString html;
    for (const lesson::CodeLine& line : lines) {
        html += "<div style='white-space:pre-wrap; margin-left:18px; text-indent:-18px'>" +
                qt(line.text).replace(joint, "\u200b").toHtmlEscaped() + "</div>";
    }
    return makeRichLabel(html, "code");
}

} // namespace crossings::ui
