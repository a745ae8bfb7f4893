#include "ui/lessons/lesson_card.h"

#include "analysis/narration.h"
#include "base/text.h"
#include "ui/lessons/progress.h"
#include "ui/lessons/spot_page.h"
#include "ui/widgets.h"

#include <QRegularExpression>
#include <QSlider>
#include <QTextDocument>

namespace crossings::ui {
namespace {

/// Without HTML or images, so that a lesson's text can load nothing.
QLabel* makeMarkdown(LessonCard* card, const std::string& markdown) {
    QTextDocument document;
    const QRegularExpression unit(R"((\d) (?=(?:[KMGT]iB|B|[mµn]?s)\b))"); // which stays on its number's line
    document.setMarkdown(qt(markdown).replace("![", "[").replace(unit, "\\1\u00a0"),
                         QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                             QTextDocument::MarkdownNoHTML);
    QString html = document.toHtml();
    html.replace(QRegularExpression("<body [^>]*>"), "<body>").replace(QRegularExpression("font-size:[^;]*;"), "");
    html.replace(QRegularExpression(" color:#[0-9a-f]*;"), "color:#2a8fd0;");
    html.replace(QRegularExpression("font-family:[^;]*;"), "font-family:'Source Code Pro';");
    QLabel* label = makeWrappedLabel();
    label->setTextFormat(Qt::RichText);
    label->setText(html);
    QObject::connect(label, &QLabel::linkActivated, card, &LessonCard::linkFollowed);
    return label;
}

/// A button whose text wraps.
QPushButton* makeChoice(const std::string& words, bool chosen, const std::function<void()>& pressed) {
    class Choice : public QPushButton {
    public:
        QSize sizeHint() const override { return layout()->sizeHint(); }
        QSize minimumSizeHint() const override { return layout()->minimumSize(); }
    };
    auto* button = new Choice;
    button->setAccessibleName(qt(words));
    button->setObjectName("choice");
    button->setFocusPolicy(Qt::TabFocus);
    button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    button->setProperty("chosen", chosen);
    QLabel* label = makeWrappedLabel(qt(words), chosen ? "heading" : "");
    label->setAttribute(Qt::WA_TransparentForMouseEvents);
    arrange(QBoxLayout::LeftToRight, {label}, button)->setContentsMargins(9, 4, 9, 4);
    QObject::connect(button, &QPushButton::clicked, button, pressed);
    return button;
}

} // namespace

LessonCard::LessonCard(Runs& runs, Marks& marks, const OpenLesson& open)
    : Pages("Lesson steps"), runs_(runs), marks_(marks), open_(open), lesson_(open.lesson) {
    setObjectName("lessonPages");
    for (const auto& [page, name] : std::views::zip(pages_, std::array{"Read", "Predict", "Result", "Quiz", "Knobs"})) {
        page = addPage(name);
    }
    connect(&runs, &Runs::changed, this, &LessonCard::showResult);
}

void LessonCard::showLesson() {
    const lesson::Lesson& lesson = lesson_;
    prediction_ = answer_ = std::nullopt;
    skippedPrediction_ = lesson.prediction.choices.empty();
    setTabVisible(Predict, !skippedPrediction_ || lesson.spot);
    marks_.setMode(lesson.spot ? Marks::Mode::Guessing : Marks::Mode::Shown);
    setTabVisible(Quiz, !lesson.quiz.choices.empty());
    setTabVisible(Knobs, !lesson.knobs.empty());
    QBoxLayout* page = cleared(Read);
    page->addWidget(makeMarkdown(this, lesson.introduction));
    page->addWidget(row({makeButton(isTabVisible(Predict) ? "Make a prediction" : "Measure it",
                                    [this] { setCurrentIndex(isTabVisible(Predict) ? Predict : Result); }),
                         nullptr}));
    showPrediction();
    showResult();
    showQuiz();
    showKnobs();
    setCurrentIndex(Read);
}

QBoxLayout* LessonCard::cleared(Page page) {
    ui::clear(pages_.at(page));
    return pages_.at(page);
}

void LessonCard::addChoices(QBoxLayout* page, const lesson::Question& question, std::optional<std::size_t>& chosen,
                            const std::function<void()>& then) {
    page->addWidget(makeWrappedLabel(qt(question.text), "heading"));
    for (std::size_t index = 0; index < question.choices.size(); ++index) {
        page->addWidget(makeChoice(question.choices[index].text, chosen == index, [&chosen, index, then] {
            chosen = index;
            then();
        }));
    }
}

void LessonCard::showPrediction() {
    if (lesson_.spot) {
        return cleared(Predict)->addWidget(makeSpotPage(marks_, [this] { Q_EMIT runWanted(); }));
    }
    addChoices(cleared(Predict), lesson_.prediction, prediction_, [this] {
        progress::notePrediction(lesson_, lesson_.prediction.choices[*prediction_].text);
        showPrediction();
        showResult();
        setCurrentIndex(Result);
    });
}

void LessonCard::turnTo(Page page, bool revealed) {
    skippedPrediction_ = skippedPrediction_ || revealed;
    answer_ = page == Quiz && revealed ? std::optional(lesson_.quiz.choices.size()) : std::nullopt;
    showResult();
    showQuiz();
    setCurrentIndex(page);
}

void LessonCard::showResult() {
    QBoxLayout* page = cleared(Result);
    if (!prediction_ && !skippedPrediction_) {
        page->addWidget(makeWrappedLabel("The measurement stays hidden until you have made a prediction."));
        page->addWidget(row({makeButton("Predict", [this] { setCurrentIndex(Predict); }),
                             makeButton("Show it anyway", [this] { turnTo(Result, true); }), nullptr}));
        return;
    }
    std::map<std::string, analysis::Variant> measured;
    std::vector<std::string> faults;
    for (const auto& [variant, request] : std::views::zip(lesson_.variants, open_.fullRequests())) {
        for (const auto& run : runs_.runsOf(request)) {
            if (run->recording().end->outcome == trace::Outcome::Failed && !variant.fails) {
                faults.push_back(text("{}: {}", variant.title, analysis::outcome(*run)));
            } else {
                measured[variant.name].runs.push_back(run.get());
            }
        }
    }
    const auto& choices = lesson_.prediction.choices;
    if (runs_.isTiming() || measured.size() < lesson_.variants.size()) {
        const std::vector waiting(std::from_range, lesson_.variants | std::views::filter([&](auto& variant) {
                                                       return !measured.contains(variant.name);
                                                   }) | std::views::transform(&lesson::Variant::title));
        page->addWidget(makeWrappedLabel(qt(prediction_ ? text("You predicted: {}", choices[*prediction_].text)
                                                        : "The result needs a run of each variant."),
                                         "heading"));
        page->addWidget(runs_.isTiming() ? makeWrappedLabel(qt(runs_.progress()))
                        : faults.empty()
                            ? makeWrappedLabel(qt(text("Still to run at full size: {}.", join(waiting, ", "))))
                            : makeWrappedLabel(qt(faults.front()), "error"));
        QPushButton* runAll = makeButton("Run all variants", [this] { Q_EMIT runAllWanted(); }, "primary");
        runAll->setEnabled(!runs_.isBusy());
        page->addWidget(row({runAll, nullptr}));
        return;
    }
    const lesson::Figures figures(lesson_, std::move(measured));
    const auto right = std::ranges::find_if(choices, [&](auto& choice) { return figures.holds(choice.when) == true; });
    if (prediction_) {
        progress::noteDone(lesson_, figures.holds(choices[*prediction_].when));
    }
    if (!prediction_ && right != choices.end()) {
        page->addWidget(makeWrappedLabel(qt("The run says: " + right->text), "heading"));
    } else if (right != choices.end()) {
        const bool hit = figures.holds(choices[*prediction_].when) == true;
        page->addWidget(makeWrappedLabel(
            qt(hit ? "You were right: " + choices[*prediction_].text : "The run says otherwise: " + right->text),
            "heading"));
    }
    page->addWidget(makeMarkdown(this, figures.fill(lesson_.measurement)));
    page->addWidget(
        row({makeButton("Compare", [this] { Q_EMIT compareWanted(); }),
             isTabVisible(Quiz) ? makeButton("One question", [this] { setCurrentIndex(Quiz); }) : nullptr, nullptr}));
}

void LessonCard::showQuiz() {
    QBoxLayout* page = cleared(Quiz);
    if (!answer_) {
        addChoices(page, lesson_.quiz, answer_, [this] {
            progress::noteDone(lesson_, std::nullopt);
            showQuiz();
        });
        return;
    }
    const auto& right = *std::ranges::find_if(lesson_.quiz.choices, &lesson::Choice::correct);
    page->addWidget(makeWrappedLabel(qt((*answer_ == lesson_.quiz.choices.size()  ? "The answer: "
                                         : lesson_.quiz.choices[*answer_].correct ? "Right: "
                                                                                  : "Not quite. The answer: ") +
                                        right.text),
                                     "heading"));
    page->addWidget(
        makeMarkdown(this, lesson_.quiz.explanation +
                               (lesson_.sparkUi.empty() ? "" : "\n\n**In the real Spark UI:** " + lesson_.sparkUi)));
    page->addWidget(row({makeButton("Next lesson", [this] { Q_EMIT nextLessonWanted(); }),
                         makeButton("Ask again",
                                    [this] {
                                        answer_.reset();
                                        showQuiz();
                                    }),
                         nullptr}));
}

void LessonCard::showKnobs() {
    QBoxLayout* page = cleared(Knobs);
    for (std::size_t index = 0; index < lesson_.knobs.size(); ++index) {
        const lesson::Knob& knob = lesson_.knobs[index];
        QLabel* value = makeLabel(qt(knob.shown(knob.initial)), "heading");
        auto* slider = new QSlider(Qt::Horizontal);
        slider->setAccessibleName(qt(knob.label));
        slider->setRange(0, int(knob.values.size()) - 1);
        slider->setPageStep(1);
        slider->setValue(int(knob.initial));
        connect(slider, &QSlider::valueChanged, this, [this, index, value](int position) {
            value->setText(qt(lesson_.knobs[index].shown(position)));
            Q_EMIT knobTurned(index, position);
            showResult();
        });
        page->addWidget(row({makeLabel(qt(knob.label)), nullptr, value}));
        page->addWidget(slider);
    }
}

} // namespace crossings::ui
