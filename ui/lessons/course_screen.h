#pragma once

#include "ui/lessons/users_course.h"

#include <QScrollArea>

namespace crossings::ui {

/// The first screen: the course in chapters, how far the learner has come, and any lesson that did not load.
class CourseScreen : public QScrollArea {
    Q_OBJECT

public:
    CourseScreen();

    /// Reads the lessons and the progress again.
    void refresh();
    /// Where the learner left off, or else the first lesson that is not done.
    void start();

Q_SIGNALS:
    void lessonChosen(const crossings::lesson::Lesson& lesson, std::size_t beat);
    void linkFollowed(const QString& link);

private:
    const lesson::Lesson* nextLesson() const;
    QWidget* makeHeader();
    QWidget* makeChapters();
    QWidget* makeTile(const lesson::Lesson& lesson);
    QWidget* makeFooter();
    QWidget* makeLink(const char* words, const QString& link);
    void addFolder();
    void saveAnswers();

    lesson::Course course_;
};

} // namespace crossings::ui
