#include "ui/lessons/progress.h"

#include "base/text.h"
#include "ui/picture.h"

namespace crossings::ui::progress {
namespace {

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
