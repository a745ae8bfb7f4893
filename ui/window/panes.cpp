#include "ui/window/panes.h"

#include "ui/inspector.h"
#include "ui/panel/panel.h"
#include "ui/panel/strip.h"
#include "ui/picture_view.h"
#include "ui/views.h"
#include "ui/widgets.h"
#include "ui/window/transport.h"

#include <QSettings>

namespace crossings::ui {
namespace {

QSplitter* filled(QSplitter* splitter, Qt::Orientation orientation, std::initializer_list<QWidget*> widgets) {
    splitter->setOrientation(orientation);
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(6);
    for (QWidget* widget : widgets) {
        splitter->addWidget(widget);
    }
    return splitter;
}

QString keyOf(const char* kind, std::size_t index) {
    return QString("layout/%1%2").arg(kind).arg(index);
}

} // namespace

Panes::Panes(Player& player, QWidget* lesson, QWidget* script, QWidget* outputPane, QWidget* sceneBar)
    : map_(new PictureView(player, "map", findView("map").picture(true), PictureView::Pace::EveryFrame)) {
    auto* totals = new PictureView(player, "totals", findView("boundaries").picture(true));
    connect(&player, &Player::changed, map_,
            [this, &player] { map_->setProperty(viewProperty, analysis::termFor(player.topic()).name); });
    QWidget* main = column({sceneBar, map_, makeTransport(player), makeStripRow(player)});
    main->layout()->setSpacing(0);
    arrange(QBoxLayout::TopToBottom, {nullptr}, map_)->setStretch(0, 1);
    totals->setProperty(viewProperty, "boundaries");
    const std::array contents{
        lesson, script, outputPane, main, makeInspector(player), static_cast<QWidget*>(totals), makePanel(player)};
    const QSettings settings;
    for (std::size_t index = 0; index < contents.size(); ++index) {
        cards_.at(index) = makeCard(paneNames.at(index), contents.at(index));
        wanted_.at(index) = settings.value(keyOf("shown", index), true).toBool();
    }
    const auto [lessonCard, scriptCard, output, map, inspector, totalsCard, panel] = cards_;
    splitters_[0] = filled(new QSplitter, Qt::Vertical, {lessonCard, scriptCard, output});
    splitters_[1] = filled(new QSplitter, Qt::Vertical, {inspector, totalsCard});
    splitters_[2] = filled(new QSplitter, Qt::Horizontal, {map, splitters_[1]});
    splitters_[3] = filled(new QSplitter, Qt::Vertical, {splitters_[2], panel});
    splitters_[4] = filled(this, Qt::Horizontal, {splitters_[0], splitters_[3]});
    cards_.at(std::to_underlying(Pane::Map))->layout()->setContentsMargins(6, 3, 6, 3);
    cards_.at(std::to_underlying(Pane::Panel))->setAttribute(Qt::WA_NoMousePropagation);
    const auto remembered = wanted_;
    reset();
    for (std::size_t index = 0; index < splitters_.size(); ++index) {
        splitters_.at(index)->restoreState(settings.value(keyOf("splitter", index)).toByteArray());
    }
    wanted_ = remembered;
    exploring_ = settings.value("layout/exploring").toBool();
    layOut();
}

QWidget* Panes::makeStripRow(Player& player) {
    auto* strip = new PictureView(player, "strip", makeStrip());
    strip->setMinimumHeight(10);
    strip->setFocusPolicy(Qt::NoFocus);
    strip->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    raise_ = makeButton("Spark UI ▴", [this] { setPanelRaised(raise_->isChecked()); });
    raise_->setObjectName("raisePanel");
    raise_->setToolTip("Jobs, stages, tasks and the rest, over the picture (Ctrl+U)");
    raise_->setShortcut(QKeySequence("Ctrl+U"));
    raise_->setCheckable(true);
    QWidget* line = row({strip, raise_});
    line->setObjectName("stripRow");
    line->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    return line;
}

bool Panes::setPanelRaised(bool raised) {
    QWidget* panel = cards_.at(std::to_underlying(Pane::Panel));
    raise_->setChecked(raised);
    if ((panel->parentWidget() == map_) == raised) {
        return false;
    }
    if (raised) {
        static_cast<QBoxLayout*>(map_->layout())->addWidget(panel, 3);
    } else {
        splitters_[3]->addWidget(panel);
        splitters_[3]->setSizes({6500, 3500});
    }
    panel->setVisible(raised);
    return true;
}

void Panes::setExploring(bool exploring) {
    exploring_ = exploring;
    const auto extras = wanted_ | std::views::drop(std::to_underlying(Pane::Inspector));
    if (std::ranges::none_of(extras, std::identity())) {
        std::ranges::fill(extras, true);
    }
    layOut();
}

void Panes::setScriptless(bool scriptless) {
    if (std::exchange(scriptless_, scriptless) != scriptless) {
        layOut();
    }
}

void Panes::setGuidance(Guidance guidance) {
    if (std::exchange(guidance_, guidance) != guidance) {
        layOut();
    }
}

void Panes::reset() {
    wanted_.fill(true);
    apply([](Pane) { return true; });
    // Shares, large enough to be scaled down to any screen.
    const std::array<QList<int>, 5> sizes{{{3100, 5500, 1400}, {4700, 5300}, {7550, 2450}, {6500, 3500}, {2760, 7240}}};
    for (const auto& [splitter, shares] : std::views::zip(splitters_, sizes)) {
        splitter->setSizes(shares);
    }
    deskLayout_.clear();
    layOut();
}

void Panes::setWanted(Pane pane, bool wanted) {
    if (!exploring_ && pane > Pane::Map && wanted) { // that pane alone joins them
        std::ranges::fill(wanted_ | std::views::drop(std::to_underlying(Pane::Inspector)), false);
        exploring_ = true;
    }
    wanted_.at(std::to_underlying(pane)) = wanted;
    if (std::ranges::none_of(wanted_, std::identity())) {
        wanted_.at(std::to_underlying(Pane::Map)) = true;
    }
    layOut();
}

void Panes::present(const std::vector<Pane>& only) {
    presented_ = only;
    layOut();
}

bool Panes::presentsLesson() const {
    return guidance_ != Guidance::None && presented_ == std::vector{Pane::Map, Pane::Lesson};
}

bool Panes::isLed() const {
    return presented_.empty() ? guidance_ != Guidance::None && !exploring_ : presentsLesson();
}

bool Panes::hasWordsAbove() const {
    return presentsLesson() && guidance_ == Guidance::BesidePair;
}

void Panes::layOut() {
    if (isLed() && guidance_ == Guidance::BesideScript) {
        layOutOnly({Pane::Lesson, Pane::Script});
    } else if (presented_.empty()) {
        layOutDesk();
    } else {
        layOutOnly(presented_);
    }
    showPictureControls();
}

void Panes::layOutDesk() {
    apply([this](Pane pane) {
        if (scriptless_) {
            return pane == Pane::Map || (pane > Pane::Map && isWanted(pane));
        }
        if (isLed()) {
            return pane == Pane::Map || pane == Pane::Lesson;
        }
        return isWanted(pane);
    });
    for (const auto& [splitter, state] : std::views::zip(splitters_, std::exchange(deskLayout_, {}))) {
        splitter->restoreState(state);
    }
}

void Panes::layOutOnly(const std::vector<Pane>& only) {
    if (deskLayout_.empty()) {
        deskLayout_.append_range(splitters_ | std::views::transform(&QSplitter::saveState));
    }
    apply([&](Pane pane) { return std::ranges::contains(only, pane); });
    splitters_[0]->setOrientation(std::ranges::contains(only, Pane::Lesson) ? Qt::Horizontal : Qt::Vertical);
    splitters_[0]->setSizes({3200, 6800, 2500});
    splitters_[2]->setSizes({7200, 2800});
    splitters_[3]->setOrientation(Qt::Horizontal); // above the panel, the picture would be too low for large type
    splitters_[3]->setSizes({5400, 4600});
    setOrientation(hasWordsAbove() ? Qt::Vertical : Qt::Horizontal);
    if (hasWordsAbove()) {
        setSizes({2000, 8000});
    } else if (presentsLesson()) {
        setSizes({3150, 6850});
    } else {
        setSizes({4200, 5800});
    }
}

/// A poster has nothing to play, and a class that follows a lesson needs the room more than the controls.
void Panes::showPictureControls() {
    const bool plays = guidance_ != Guidance::BesidePoster;
    const auto show = [this](const char* name, bool shown) {
        map_->parentWidget()->findChild<QWidget*>(name)->setVisible(shown);
    };
    show("sceneBar", (plays || exploring_) && !presentsLesson());
    show("sceneChoosers", presented_.size() < 2);
    show("transport", plays && !presentsLesson());
    show("stripRow", plays && !hasWordsAbove());
}

void Panes::apply(const std::function<bool(Pane)>& shown) {
    setPanelRaised(false);
    raise_->setEnabled(!shown(Pane::Panel));
    for (const auto& [index, card] : cards_ | std::views::enumerate) {
        card->setHidden(!shown(static_cast<Pane>(index)));
    }
    for (QSplitter* splitter : splitters_ | std::views::take(4)) {
        splitter->setHidden(std::ranges::all_of(std::views::iota(0, splitter->count()),
                                                [&](int i) { return splitter->widget(i)->isHidden(); }));
    }
}

void Panes::remember() const {
    QSettings settings;
    for (std::size_t index = 0; index < splitters_.size(); ++index) {
        settings.setValue(keyOf("splitter", index),
                          deskLayout_.empty() ? splitters_.at(index)->saveState() : deskLayout_[index]);
    }
    settings.setValue("layout/exploring", exploring_);
    for (std::size_t index = 0; index < wanted_.size(); ++index) {
        settings.setValue(keyOf("shown", index), wanted_.at(index));
    }
}

} // namespace crossings::ui
