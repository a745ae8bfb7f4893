#include "ui/editor/highlighter.h"

#include <QRegularExpression>

namespace crossings::ui {
namespace {

enum Token : std::uint8_t { Comment = 1, String, Keyword, Number, Call };

QColor colorFor(int token, bool dark) {
    constexpr std::array<QRgb, 5> light{0x697386, 0x0b7a4b, 0x8a2f9e, 0xa84b00, 0x00609a};
    constexpr std::array<QRgb, 5> night{0x8f9ab0, 0x7fd6a4, 0xd7a0f0, 0xf2b06b, 0x7cc4f2};
    return (dark ? night : light).at(token - 1);
}

} // namespace

void PythonHighlighter::setDark(bool dark) {
    if (std::exchange(dark_, dark) != dark) {
        rehighlight();
    }
}

void PythonHighlighter::highlightBlock(const QString& line) {
    static const QRegularExpression tokens(
        R"((#.*)|(?:\b[rRbBfFuU]{1,2})?("""|'''|"|')|\b(False|None|True|and|as|assert|async|await|break|class|continue|def|del|)"
        R"(elif|else|except|finally|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|)"
        R"(yield)\b|\b(\d[\w.]*)|(?<=[.@])(\w+)(?=\())");
    setCurrentBlockState(0);
    // A block's state is the quotation mark of a triple-quoted string that is still open.
    qsizetype at = previousBlockState() > 0 ? finishString(line, 0, 0, QString(3, QChar(previousBlockState()))) : 0;
    for (auto match = tokens.match(line, at); match.hasMatch() && line.size() < 10'000;
         match = tokens.match(line, at)) {
        at = match.capturedEnd();
        if (match.hasCaptured(String)) {
            at = finishString(line, match.capturedStart(), at, match.captured(String));
        } else {
            setFormat(int(match.capturedStart()), int(match.capturedLength()),
                      colorFor(match.lastCapturedIndex(), dark_));
        }
    }
}

qsizetype PythonHighlighter::finishString(const QString& line, qsizetype start, qsizetype from, const QString& quote) {
    qsizetype end = from;
    while (end < line.size() && !QStringView(line).mid(end).startsWith(quote)) {
        end += line[end] == '\\' ? 2 : 1;
    }
    if (end >= line.size() && quote.size() == 3) {
        setCurrentBlockState(quote[0].unicode());
    }
    end = std::min(end + quote.size(), line.size());
    setFormat(int(start), int(end - start), colorFor(String, dark_));
    return end;
}

} // namespace crossings::ui
