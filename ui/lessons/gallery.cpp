#include "ui/lessons/gallery.h"

#include "ui/lessons/progress.h"
#include "ui/widgets.h"

#include <QFileDialog>
#include <QSettings>

namespace crossings::ui {
namespace {

QStringList addedFolders() {
    return QSettings().value(lessonFoldersKey).toStringList();
}

} // namespace

Gallery::Gallery(QWidget* parent, Path current, std::function<void(const lesson::Lesson&)> open,
                 const std::function<void(const QString&)>& follow)
    : QDialog(parent), current_(std::move(current)), open_(std::move(open)),
      forget_(makeButton("Forget added folders",
                         [this] {
                             QSettings().remove(lessonFoldersKey);
                             fill();
                         })),
      restart_(makeButton("Forget my progress", [this] {
          progress::forget();
          fill();
      })) {
    setWindowTitle("Lessons");
    list_->setAccessibleName("Lessons");
    list_->setObjectName("course");
    list_->setWordWrap(true);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setStyleSheet("QListWidget::item { padding: 6px; }");
    list_->setFocus();
    connect(list_, &QListWidget::itemActivated, this, &Gallery::choose);
    const auto leadingTo = [=, this](const char* words, const QString& link) {
        return makeButton(words, [=, this] {
            accept();
            follow(link);
        });
    };
    arrange(QBoxLayout::TopToBottom,
            {row({makeLabel("The course", "title"), nullptr, leadingTo("Format workbench", "workbench"),
                  leadingTo("True or false?", "claims")}),
             makeCard("Course", list_),
             row({makeLabel("To teach a class:", "muted"), leadingTo("Present 45 minutes", "45-minutes"),
                  leadingTo("Present 90 minutes", "90-minutes"), nullptr}),
             row({makeButton("Add a folder…", [this] { addFolder(); }), forget_, restart_, nullptr,
                  makeButton(
                      "Open", [this] { choose(); }, "primary"),
                  makeButton("Close", [this] { reject(); })})},
            this)
        ->setContentsMargins(12, 12, 12, 12);
    resize(std::min(parent->width(), parent->fontMetrics().height() * 42), parent->height() * 85 / 100);
    fill();
}

void Gallery::fill() {
    course_ = loadUsersCourse();
    list_->clear();
    for (const auto& lesson : course_.lessons) {
        list_->addItem(QString("%1. %2\n%3")
                           .arg(QString::number(list_->count() + 1),
                                qt(lesson.title + (progress::isDone(lesson) ? "  ✓" : "")),
                                qt(lesson.summary +
                                   (progress::describe(lesson).empty() ? "" : "\n" + progress::describe(lesson)))));
        if (lesson.folder == current_ || list_->count() == 1) {
            list_->setCurrentRow(list_->count() - 1);
        }
    }
    for (const auto& fault : course_.faults) {
        auto* item = new QListWidgetItem("This lesson did not load\n" + qt(fault), list_);
        item->setFlags(Qt::ItemIsEnabled);
        item->setForeground(Theme::get(palette().window().color().lightness() < 128).danger);
    }
    restart_->setVisible(progress::any());
    forget_->setVisible(!addedFolders().isEmpty());
}

void Gallery::addFolder() {
    const QString folder = QFileDialog::getExistingDirectory(this, "A lesson, or a folder of lessons");
    if (!folder.isEmpty() && !addedFolders().contains(folder)) {
        QSettings().setValue(lessonFoldersKey, addedFolders() << folder);
        fill();
        list_->scrollToBottom();
    }
}

void Gallery::choose() {
    if (const int index = list_->currentRow(); index >= 0 && index < std::ssize(course_.lessons)) {
        accept();
        open_(course_.lessons[index]);
    }
}

} // namespace crossings::ui
