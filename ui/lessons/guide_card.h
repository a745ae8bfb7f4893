#pragma once

#include "ui/editor/marks.h"
#include "ui/lessons/guide.h"
#include "ui/widgets.h"

#include <QScrollArea>

namespace crossings::ui {

/// The words of the guide's beat, with Back and Next.
class GuideCard : public QWidget {
    Q_OBJECT

public:
    GuideCard(Guide& guide, Marks& marks, Player& player);

    /// Low and wide, to stand above the picture.
    void setBand(bool band);

Q_SIGNALS:
    void linkFollowed(const QString& link);

private:
    void refresh();
    void fillBody();
    void addProse(const std::string& markdown);
    void addChoices();
    void showButtons();

    Guide& guide_;
    Marks& marks_;
    Player& player_;
    QLabel* heading_ = makeWrappedLabel({}, "beat");
    QWidget* dots_;
    QScrollArea* scroller_ = new QScrollArea;
    QBoxLayout* body_ = nullptr;
    QWidget* knobs_;
    QPushButton* back_;
    QPushButton* showKnobs_;
    QPushButton* next_;
    QBoxLayout* buttons_ = nullptr;
    const Theme* theme_ = nullptr;
    bool band_ = false;
};

} // namespace crossings::ui
