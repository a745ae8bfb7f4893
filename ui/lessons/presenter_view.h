#pragma once

#include "ui/lessons/guide.h"
#include "ui/picture_view.h"
#include "ui/widgets.h"

#include <QListWidget>

namespace crossings::ui {

/// A window for the presenter's own screen: notes, the next beat, a clock, and a way to any beat.
class PresenterView : public QWidget {
    Q_OBJECT

public:
    PresenterView(QWidget* parent, Guide& guide, Player& player);

    void setBlank(bool blank) { blank_->setChecked(blank); }

Q_SIGNALS:
    /// As a remote's two keys.
    void turned(int direction);
    void blankToggled();

private:
    void listBeats();
    void refresh();
    void showNext();
    void showClock();

    Guide& guide_;
    QListWidget* beats_ = new QListWidget;
    std::vector<Guide::Place> places_; ///< Of the list's rows.
    QLabel* title_ = makeWrappedLabel({}, "title");
    QLabel* notes_ = makeWrappedLabel({}, "prose");
    QLabel* nextTitle_ = makeWrappedLabel({}, "heading");
    QLabel* clock_ = makeLabel({}, "title");
    QPushButton* blank_;
    PictureView* preview_;
    Staged next_;
    QElapsedTimer sinceStart_;
    QTimer ticks_;
};

} // namespace crossings::ui
