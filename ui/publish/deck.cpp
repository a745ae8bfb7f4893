#include "ui/publish/deck.h"

#include "analysis/narration.h"
#include "base/installation.h"
#include "base/platform.h"
#include "base/text.h"
#include "ui/export/animation.h"
#include "ui/export/vector_files.h"
#include "ui/lessons/prose.h"

#include <QAbstractTextDocumentLayout>
#include <QTextCursor>
#include <boost/json.hpp>

namespace crossings::ui {
namespace {

// In pixels of a slide.
constexpr QSize slideSize(1920, 1080);
constexpr QRect slideTitle(70, 36, 1780, 96);
constexpr QRect slideFooter(70, 1026, 1780, 36);
constexpr int slideTitleType = 54;
constexpr int slideWordsType = 38;
constexpr int slideFooterType = 20;
constexpr double longestFilmSeconds = 30;

struct DeckSlide {
    std::string title;
    std::string words; ///< Markdown.
    std::string notes;
    std::string answer; ///< To a check, as Markdown.
    std::string footer;
    QRect wordsArea{70, 160, 520, 850};
    QRect pictureArea{620, 150, 1240, 864};
    Staged staged;

    bool moves() const { return !staged.poster && staged.span.start < staged.span.end; }
};

std::string wordsOf(const lesson::Order::Step& step, std::span<const Press::Proof> proofs, std::size_t index) {
    const Press::Proof& proof = proofs[index];
    std::string words = proof.staged.say;
    if (const auto asked = lesson::predictionSettledAt(step.beats, index); asked && proofs[*asked].answer) {
        words +=
            text("\n\n**The answer: {}.**", lesson::asProse(step.beats[*asked].choices[*proofs[*asked].answer].text));
    }
    for (const auto& [place, choice] : step.beats[index].choices | std::views::enumerate) {
        words += text("\n\n**{}.** {}", char('A' + (place % 26)), lesson::asProse(choice.text));
    }
    if (!proof.lines.empty() && !proof.staged.beside) {
        words += text("\n\n~~~~~\n{}\n~~~~~",
                      join({std::from_range, proof.lines | std::views::transform(&lesson::CodeLine::text)}, "\n"));
    }
    return words;
}

std::string answerOf(const lesson::Beat& beat, const Press::Proof& proof) {
    if (!proof.answer) {
        return {};
    }
    return text("**The answer: {}.** {}", lesson::asProse(beat.choices[*proof.answer].text), proof.staged.explanation);
}

std::string notesOf(const lesson::Beat& beat, const Press::Proof& proof) {
    QTextDocument document;
    readProse(text("{}\n\n{}", proof.staged.say, answerOf(beat, proof)), document);
    return std::string(
        trimmed(qt(beat.notes).simplified().toStdString() + "\n\n" + document.toPlainText().toStdString()));
}

void forEachSlide(Press& press, const std::function<void(const DeckSlide&)>& take) {
    for (const lesson::Order::Step& step : press.order().steps) {
        const auto proofs = press.proofsOf(step);
        for (const auto& [index, beat] : step.beats | std::views::enumerate) {
            DeckSlide slide{.title = beat.title,
                            .words = wordsOf(step, proofs, index),
                            .notes = notesOf(beat, proofs[index]),
                            .answer = beat.quizzes() ? answerOf(beat, proofs[index]) : "",
                            .footer = step.title == beat.title ? press.order().title : step.title,
                            .staged = proofs[index].staged};
            if (!slide.staged.poster) {
                const trace::Recording& recording = slide.staged.run->recording();
                slide.footer += text(
                    " · {} · {}", recording.run.ranOnSpark ? "From Spark's event log" : "Run on Crossings' own engine",
                    analysis::describeCluster(recording));
            }
            if (slide.staged.beside) { // two runs need the whole width
                slide.wordsArea = {70, 136, 1780, 150};
                slide.pictureArea = {60, 296, 1800, 720};
            }
            take(slide);
            press.advance();
        }
    }
}

Scene sceneOf(const DeckSlide& slide, const Theme& theme) {
    return slide.staged.scene({.theme = &theme, .em = 30, .smallestType = 22});
}

void paintSlidePicture(QPainter& painter, const Scene& scene, QSize size) {
    painter.fillRect(QRect({}, size), scene.theme->card);
    std::vector<Spot> spots;
    Canvas canvas(painter, scene, spots);
    paintPublished(canvas, size);
}

QImage slideImageOf(const Scene& scene, QSize size) {
    QImage image(size, QImage::Format_RGB32);
    QPainter painter(&image);
    paintSlidePicture(painter, scene, size);
    return image;
}

/// In the largest type that fits, whose size it returns.
int layOutWords(const DeckSlide& slide, const Theme& theme, QTextDocument& document) {
    const boost::json::array paragraphs = proseAsJson(slide.words);
    for (int pixels = slideWordsType;; --pixels) {
        document.clear();
        document.setDocumentMargin(0);
        document.setTextWidth(slide.wordsArea.width());
        QTextCursor cursor(&document);
        for (const boost::json::value& paragraph : paragraphs) {
            if (!cursor.atStart()) {
                QTextBlockFormat spaced;
                spaced.setTopMargin(0.5 * pixels);
                cursor.insertBlock(spaced);
            }
            for (const boost::json::value& run : paragraph.as_array()) {
                const boost::json::object& look = run.as_object();
                QFont font = textFont(look.contains("code") ? 0.88 * pixels : pixels, look.contains("bold"),
                                      look.contains("code"));
                font.setItalic(look.contains("italic"));
                QTextCharFormat format;
                format.setFont(font);
                format.setForeground(theme.text);
                cursor.insertText(qt(look.at("text").as_string()), format);
            }
        }
        if (document.size().height() <= slide.wordsArea.height() || pixels <= 12) {
            return pixels;
        }
    }
}

void paintSlide(QPainter& painter, const DeckSlide& slide, const Theme& theme) {
    const Scene scene = sceneOf(slide, theme);
    painter.fillRect(QRect({}, slideSize), theme.card);
    std::vector<Spot> spots;
    const Canvas canvas(painter, scene, spots);
    canvas.headline(slideTitle, slide.title, {.size = slideTitleType / scene.em, .bold = true});
    canvas.text(slideFooter, slide.footer, {.size = slideFooterType / scene.em, .muted = true});
    QTextDocument words;
    layOutWords(slide, theme, words);
    painter.save();
    painter.translate(slide.wordsArea.topLeft());
    words.drawContents(&painter);
    painter.translate(slide.pictureArea.topLeft() - slide.wordsArea.topLeft());
    paintSlidePicture(painter, scene, slide.pictureArea.size());
    painter.restore();
}

boost::json::array boxOf(const QRect& area) {
    return {area.x(), area.y(), area.width(), area.height()};
}

/// Writes the slide's pictures under the name `stem`, and says what crossings/deck.py needs to know.
boost::json::object describeSlide(Press& press, const DeckSlide& slide, const Path& stem) {
    Scene scene = sceneOf(slide, press.theme());
    const QSize size = slide.pictureArea.size();
    const std::string still = stem.string() + ".png";
    if (!slideImageOf(scene, size).save(qt(still))) {
        fail("Cannot write {}", still);
    }
    QTextDocument words;
    boost::json::object described{{"title", slide.title},
                                  {"words", proseAsJson(slide.words)},
                                  {"wordsType", layOutWords(slide, press.theme(), words)},
                                  {"wordsBox", boxOf(slide.wordsArea)},
                                  {"pictureBox", boxOf(slide.pictureArea)},
                                  {"notes", slide.notes},
                                  {"footer", slide.footer},
                                  {"still", still}};
    if (!slide.moves()) {
        scene.outlinesText = true;
        described["vector"] = stem.string() + ".svg";
        replaceFile(stem.string() + ".svg",
                    svgOf(size, qt(slide.title), [&](QPainter& painter) { paintSlidePicture(painter, scene, size); }));
        return described;
    }
    Film film{.size = size,
              .span = slide.staged.span,
              .pictureAt =
                  [&](analysis::StoryTime position) {
                      press.tick();
                      scene.position = position;
                      return slideImageOf(scene, size);
                  },
              .framesPerSecond = 25};
    film.seconds = std::min(film.length(), longestFilmSeconds);
    described["film"] = stem.string() + ".mp4";
    writeMp4(film, stem.string() + ".mp4", [](double) { return true; });
    return described;
}

} // namespace

std::string pdfDeckOf(Press& press) {
    return pdfOf(slideSize, [&](QPainter& painter, QPdfWriter& writer) {
        bool first = true;
        forEachSlide(press, [&](const DeckSlide& slide) {
            if (!std::exchange(first, false)) {
                writer.newPage();
            }
            paintSlide(painter, slide, press.theme());
            if (!slide.answer.empty()) {
                DeckSlide answered = slide;
                answered.words = slide.answer;
                writer.newPage();
                paintSlide(painter, answered, press.theme());
            }
        });
    });
}

std::string pptxDeckOf(Press& press) {
    const platform::ScratchFolder scratch;
    boost::json::array slides;
    forEachSlide(press, [&](const DeckSlide& slide) {
        slides.push_back(describeSlide(press, slide, scratch.path() / std::to_string(slides.size() + 1)));
    });
    const auto hex = [](const QColor& color) { return color.name().mid(1).toStdString(); };
    const Path plan = scratch.path() / "deck.json";
    replaceFile(plan, boost::json::serialize(boost::json::object{{"title", press.order().title},
                                                                 {"titleBox", boxOf(slideTitle)},
                                                                 {"titleType", slideTitleType},
                                                                 {"footerBox", boxOf(slideFooter)},
                                                                 {"footerType", slideFooterType},
                                                                 {"ground", hex(press.theme().card)},
                                                                 {"ink", hex(press.theme().text)},
                                                                 {"muted", hex(press.theme().muted)},
                                                                 {"slides", std::move(slides)}}));
    const Path deck = scratch.path() / "deck.pptx";
    platform::Pipe complaints;
    platform::Child python({installation::program("python").string(), "-I",
                            (installation::pythonPackages() / "crossings/deck.py").string(), plan.string(),
                            deck.string()},
                           platform::environment(), {-1, -1, complaints.writer.descriptor()});
    complaints.writer = platform::PipeEnd();
    if (python.wait() != 0) {
        std::string reason(16 * KiB, 0);
        reason.resize(complaints.reader.read(reason).value_or(0));
        fail("The deck could not be put together: {}", trimmed(reason));
    }
    return readFile(deck, 2 * GiB);
}

} // namespace crossings::ui
