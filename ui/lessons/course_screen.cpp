#include "ui/lessons/course_screen.h"

#include "base/text.h"
#include "ui/lessons/progress.h"
#include "ui/widgets.h"

#include <QFileDialog>
#include <QGridLayout>
#include <QSettings>

namespace crossings::ui {
namespace {

constexpr int tilesInRow = 5;

QStringList addedFolders() {
    return QSettings().value(lessonFoldersKey).toStringList();
}

/// A lesson's picture, or for one that has none an object beside its bytes.
class Cover final : public QWidget {
public:
    explicit Cover(const Path& file) : image_(qt(file.string())) {
        QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        policy.setHeightForWidth(true);
        setSizePolicy(policy);
    }
    int heightForWidth(int width) const override { return width * 9 / 16; }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.fillRect(rect(), Qt::white);
        if (!image_.isNull()) {
            const double ratio = devicePixelRatio();
            const QImage fitted = image_.scaled(size() * ratio, Qt::KeepAspectRatio, Qt::SmoothTransformation);
            QRectF place({}, QSizeF(fitted.size()) / ratio);
            place.moveCenter(QRectF(rect()).center());
            painter.drawImage(place, fitted);
            return;
        }
        const double unit = width() / 12.0;
        painter.setPen(Qt::NoPen);
        painter.setBrush(colorOf(analysis::Tint{}));
        painter.drawEllipse(QPointF(3 * unit, height() / 2.0), 1.3 * unit, 1.3 * unit);
        for (const double left : {5.5, 6.8, 8.1, 9.4}) {
            painter.drawRect(QRectF(left * unit, (height() - unit) / 2, unit, unit));
        }
    }

private:
    QImage image_;
};

class Tile final : public QPushButton {
public:
    QSize sizeHint() const override { return layout()->sizeHint(); }
    QSize minimumSizeHint() const override { return layout()->minimumSize(); }
};

std::string stateOf(const lesson::Lesson& lesson) {
    if (progress::isDone(lesson)) {
        return "Done";
    }
    const std::size_t reached = progress::beatReached(lesson);
    return reached > 0 ? text("At step {} of {}", reached + 1, lesson.beats.size())
                       : showCount(std::ssize(lesson.beats), "step");
}

} // namespace

CourseScreen::CourseScreen() {
    setObjectName("course");
    setAccessibleName("Lessons");
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAutoFillBackground(false);
}

void CourseScreen::refresh() {
    course_ = loadUsersCourse();
    QWidget* page = column({makeHeader(), makeChapters(), makeFooter(), nullptr});
    page->layout()->setContentsMargins(22, 12, 22, 16);
    page->layout()->setSpacing(16);
    if (QWidget* old = takeWidget()) {
        old->deleteLater(); // it may hold the button whose click led here
    }
    setWidget(page);
    page->setAutoFillBackground(false);
}

const lesson::Lesson* CourseScreen::nextLesson() const {
    const auto begun = std::ranges::find_if(course_.lessons, [](auto& one) { return progress::beatReached(one) > 0; });
    if (begun != course_.lessons.end()) {
        return &*begun;
    }
    const auto waiting = std::ranges::find_if_not(course_.lessons, progress::isDone);
    if (waiting != course_.lessons.end()) {
        return &*waiting;
    }
    return course_.lessons.empty() ? nullptr : &course_.lessons.front();
}

void CourseScreen::start() {
    if (const lesson::Lesson* lesson = nextLesson()) {
        Q_EMIT lessonChosen(*lesson, progress::beatReached(*lesson));
    }
}

QWidget* CourseScreen::makeLink(const char* words, const QString& link) {
    return makeButton(words, [this, link] { Q_EMIT linkFollowed(link); });
}

QWidget* CourseScreen::makeHeader() {
    const auto done = std::ranges::count_if(course_.lessons, progress::isDone);
    const lesson::Lesson* next = nextLesson();
    const bool isNew = next == nullptr || (done == 0 && progress::beatReached(*next) == 0);
    QPushButton* start = makeButton(
        isNew ? "Start the course" : verbatim("Go on: " + shortened(next->title, 40)), [this] { this->start(); },
        "primary");
    start->setObjectName("start");
    start->setEnabled(next != nullptr);
    QLabel* count =
        makeLabel(qt(text("{} of {} done", done, showCount(std::ssize(course_.lessons), "lesson"))), "muted");
    QWidget* words = column(
        {makeLabel("See where Spark turns objects into bytes", "banner"),
         makeWrappedLabel("Short lessons with real runs. You need to know Python, and nothing about Spark.", "prose")});
    QWidget* top = row({words, count, start});
    static_cast<QBoxLayout*>(top->layout())->setStretch(0, 1);
    top->layout()->setSpacing(14);
    return column(
        {top, row({makeLabel("Present to a class:", "muted"), makeLink("45 minutes", "45-minutes"),
                   makeLink("90 minutes", "90-minutes"), makeLink("Who killed that job?", "who-killed-that-job"),
                   nullptr, makeLink("Glossary", "glossary:"), makeLink("True or false?", "claims"),
                   makeLink("Format workbench", "workbench"), makeLink("Your own script", "workspace")})});
}

QWidget* CourseScreen::makeTile(const lesson::Lesson& lesson) {
    auto* tile = new Tile;
    tile->setObjectName("tile");
    tile->setAccessibleName(qt(lesson.title));
    tile->setToolTip(tooltip(std::string(trimmed(lesson.summary + "\n" + progress::describe(lesson)))));
    tile->setCursor(Qt::PointingHandCursor);
    tile->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QWidget* content = column({new Cover(lesson.cover()), makeWrappedLabel(qt(lesson.title), "heading"), nullptr,
                               makeLabel(qt(stateOf(lesson)), progress::isDone(lesson) ? "done" : "eyebrow")});
    content->setAttribute(Qt::WA_TransparentForMouseEvents);
    content->layout()->setSpacing(2);
    arrange(QBoxLayout::TopToBottom, {content}, tile)->setContentsMargins(7, 7, 7, 5);
    connect(tile, &QPushButton::clicked, this,
            [this, lesson] { Q_EMIT lessonChosen(lesson, progress::beatReached(lesson)); });
    return tile;
}

QWidget* CourseScreen::makeChapters() {
    auto* holder = new QWidget;
    auto* grid = new QGridLayout(holder);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setSpacing(10);
    const auto sameChapter = [](const lesson::Lesson& one, const lesson::Lesson& other) {
        return one.chapter == other.chapter;
    };
    int line = 0;
    for (const auto& [number, lessons] : course_.lessons | std::views::chunk_by(sameChapter) | std::views::enumerate) {
        const std::string& chapter = lessons.front().chapter;
        QWidget* heading = column({makeLabel(qt(text("Chapter {}", number + 1)), "eyebrow"),
                                   makeWrappedLabel(chapter.empty() ? "Your lessons" : qt(chapter), "title"), nullptr});
        heading->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        grid->addWidget(heading, line, 0);
        for (const auto& tiles : lessons | std::views::chunk(tilesInRow)) {
            for (const auto& [place, lesson] : tiles | std::views::enumerate) {
                grid->addWidget(makeTile(lesson), line, int(place) + 1);
            }
            ++line;
        }
    }
    for (int place = 0; place <= tilesInRow; ++place) {
        grid->setColumnStretch(place, place == 0 ? 4 : 5);
    }
    for (const std::string& fault : course_.faults) {
        grid->addWidget(makeWrappedLabel("This lesson did not load: " + qt(fault), "error"), line++, 0, 1,
                        tilesInRow + 1);
    }
    return holder;
}

QWidget* CourseScreen::makeFooter() {
    QPushButton* forgetFolders = makeButton("Forget added folders", [this] {
        QSettings().remove(lessonFoldersKey);
        refresh();
    });
    QPushButton* forgetProgress = makeButton("Forget my progress", [this] {
        progress::forget();
        refresh();
    });
    QPushButton* save = makeButton("Save my answers…", [this] { saveAnswers(); });
    QWidget* footer = row({makeButton("Add a folder of lessons…", [this] { addFolder(); }), forgetFolders,
                           makeLink("Publish…", "publish"), nullptr, save, forgetProgress});
    save->setVisible(progress::any());
    forgetFolders->setVisible(!addedFolders().isEmpty());
    forgetProgress->setVisible(progress::any());
    return footer;
}

void CourseScreen::saveAnswers() {
    const QString file = QFileDialog::getSaveFileName(this, "Save my answers", "answers.json", "Answers (*.json)");
    try {
        if (!file.isEmpty()) {
            replaceFile(file.toStdString(), lesson::toFile(progress::answers()));
        }
    } catch (const Error& error) {
        showProblem(this, error.what());
    }
}

void CourseScreen::addFolder() {
    const QString folder = QFileDialog::getExistingDirectory(this, "A lesson, or a folder of lessons");
    if (!folder.isEmpty() && !addedFolders().contains(folder)) {
        QSettings().setValue(lessonFoldersKey, addedFolders() << folder);
        refresh();
        QTimer::singleShot(0, this, [this] { ensureVisible(0, widget()->height()); });
    }
}

} // namespace crossings::ui
