#include "ui/lessons/progress.h"

#include "base/text.h"
#include "ui/picture.h"
#include <QUuid>

namespace crossings::ui::progress {
namespace {

constexpr auto answersKey = "progress/answers";
constexpr auto learnerKey = "progress/learner";

QString keyOf(const lesson::Lesson& lesson, const char* fact) {
    return qt(text("progress/{}/{}", lesson.name, fact));
}

} // namespace

void notePrediction(const lesson::Lesson& lesson, const std::string& choice) {
    QSettings().setValue(keyOf(lesson, "prediction"), qt(choice));
    QSettings().remove(keyOf(lesson, "right"));
}

void noteVerdict(const lesson::Lesson& lesson, bool right) {
    QSettings().setValue(keyOf(lesson, "right"), right);
}

void noteAnswer(const lesson::Answer& answer) {
    QVariantMap all = QSettings().value(answersKey).toMap();
    all[qt(answer.lesson + "\n" + answer.question)] =
        QVariantList{qt(answer.choice), answer.right ? QVariant(*answer.right) : QVariant()};
    QSettings().setValue(answersKey, all);
}

lesson::Answers answers() {
    QSettings settings;
    if (!settings.contains(learnerKey)) {
        settings.setValue(learnerKey, QUuid::createUuid().toString(QUuid::Id128));
    }
    lesson::Answers saved{settings.value(learnerKey).toString().toStdString()};
    const QVariantMap all = settings.value(answersKey).toMap();
    for (const auto& [question, given] : all.asKeyValueRange()) {
        const QVariant right = given.toList().value(1);
        saved.answers.push_back({.lesson = question.section('\n', 0, 0).toStdString(),
                                 .question = question.section('\n', 1).toStdString(),
                                 .choice = given.toList().value(0).toString().toStdString(),
                                 .right = right.isValid() ? std::optional(right.toBool()) : std::nullopt});
    }
    return saved;
}

void noteBeat(const lesson::Lesson& lesson, const std::string& title) {
    QSettings().setValue(keyOf(lesson, "beat"), qt(title));
}

void noteDone(const lesson::Lesson& lesson) {
    QSettings().setValue(keyOf(lesson, "done"), true);
}

std::size_t beatReached(const lesson::Lesson& lesson) {
    const std::string title = QSettings().value(keyOf(lesson, "beat")).toString().toStdString();
    const auto beat = std::ranges::find(lesson.beats, title, &lesson::Beat::title);
    return beat == lesson.beats.end() || isDone(lesson) ? 0 : beat - lesson.beats.begin();
}

bool isDone(const lesson::Lesson& lesson) {
    return QSettings().value(keyOf(lesson, "done")).toBool();
}

std::string describe(const lesson::Lesson& lesson) {
    const std::string prediction = QSettings().value(keyOf(lesson, "prediction")).toString().toStdString();
    const QVariant right = QSettings().value(keyOf(lesson, "right"));
    const char* verdict = !right.isValid() ? "" : right.toBool() ? ", and were right" : ", and the run said otherwise";
    return std::string(trimmed((isDone(lesson) ? "Done. " : "") +
                               (prediction.empty() ? "" : text("You predicted “{}”{}.", prediction, verdict))));
}

bool any() {
    return QSettings().childGroups().contains("progress");
}

void forget() {
    QSettings().remove("progress");
}

} // namespace crossings::ui::progress
