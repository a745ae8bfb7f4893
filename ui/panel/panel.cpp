#include "ui/panel/panel.h"

#include "analysis/findings.h"
#include "ui/picture_view.h"
#include "ui/views.h"
#include "ui/widgets.h"

#include <QListWidget>
#include <QSplitter>
#include <QTabBar>
#include <QTabWidget>

namespace crossings::ui {
namespace {

using Style = TableView::Style;

QSplitter* sideBySide(const char* name, QWidget* left, QWidget* right, int leftShare) {
    auto* splitter = new QSplitter;
    splitter->setObjectName(name);
    splitter->setHandleWidth(10);
    splitter->addWidget(left);
    splitter->addWidget(right);
    splitter->setSizes({leftShare * 100, (100 - leftShare) * 100});
    return splitter;
}

/// The panel is too low for two tables at once.
QWidget* withDetail(Player& player, std::pair<QWidget*, const char*> main, std::pair<QWidget*, const char*> detail,
                    const std::function<bool(const trace::Recording&)>& hasDetail) {
    auto* tabs = new QTabWidget;
    tabs->tabBar()->setAccessibleName(main.second);
    tabs->tabBar()->setFocusPolicy(Qt::TabFocus);
    tabs->addTab(main.first, main.second);
    tabs->addTab(detail.first, detail.second);
    player.follow(tabs, [tabs, hasDetail, &player] {
        const bool offered = hasDetail(player.replay()->recording());
        tabs->tabBar()->setVisible(offered);
        tabs->setCurrentIndex(offered ? tabs->currentIndex() : 0);
    });
    return tabs;
}

QWidget* makeCharts(Player& player) {
    auto* names = new QListWidget;
    names->setAccessibleName("Charts");
    auto* view = new PictureView(player, "chart", findView("boundaries").picture(true));
    for (const View& chart : views()) {
        if (!chart.charts.empty() && !chart.compares) {
            auto* item = new QListWidgetItem(chart.label, names);
            item->setData(Qt::UserRole, chart.name);
        }
    }
    QObject::connect(names, &QListWidget::currentItemChanged, view, [view](const QListWidgetItem* item) {
        view->setProperty(viewProperty, item->data(Qt::UserRole));
        view->setPicture(findView(item->data(Qt::UserRole).toString().toStdString()).picture(true));
    });
    names->setCurrentRow(1);
    return sideBySide("charts", names, view, 22);
}

} // namespace

QWidget* makeStageChooser(Player& player, const char* unchosen) {
    QComboBox* chooser = makeChooser("Stage shown");
    const auto reset = [chooser, unchosen] {
        chooser->clear();
        chooser->addItem(unchosen, trace::none);
    };
    reset();
    QObject::connect(&player, &Player::shown, chooser, reset);
    QObject::connect(chooser, &QComboBox::activated, chooser,
                     [chooser, &player] { player.select({.stage = chooser->currentData().toInt()}); });
    player.follow(chooser, [chooser, &player] {
        const auto& stages = player.replay()->recording().stages;
        for (auto next = stages.upper_bound(chooser->itemData(chooser->count() - 1).toInt()); next != stages.end();
             ++next) {
            chooser->addItem(qt("Stage " + trace::stageName(next->first)), next->first);
        }
        if (chooser->currentData() != player.selection().stage) {
            chooser->setCurrentIndex(chooser->findData(player.selection().stage));
        }
    });
    return chooser;
}

QWidget* makePanel(Player& player) {
    const auto table = [&](const char* name, Style style) {
        auto* view = new TableView(player, name, findView(name).table, style);
        view->setProperty(viewProperty, name);
        return view;
    };
    const auto picture = [&](const char* name) {
        auto* view = new PictureView(player, name, findView(name).picture(true));
        view->setProperty(viewProperty, name);
        return view;
    };
    auto* tabs = new QTabWidget;
    tabs->setObjectName("tabs");
    tabs->tabBar()->setAccessibleName("Panel tabs");
    tabs->tabBar()->setFocusPolicy(Qt::TabFocus);
    tabs->addTab(table("findings", Style::Prose), "Findings");
    const int cells = tabs->addTab(table("cells", Style::Fixed), "Cells");
    tabs->addTab(sideBySide("jobsTab", table("jobs", Style::Sortable), picture("graph"), 57), "Jobs");
    const int stage =
        tabs->addTab(sideBySide("stageTab", picture("timeline"), table("quantiles", Style::Fixed), 34), "Stage");
    tabs->addTab(table("tasks", Style::Sortable), "Tasks");

    tabs->addTab(picture("plan"), "SQL");
    tabs->addTab(withDetail(player, {table("storage", Style::Fixed), "Data sets"},
                            {table("blocks", Style::Sortable), "Block changes"},
                            [](auto& recording) { return !recording.blockChanges.empty(); }),
                 "Storage");
    tabs->addTab(withDetail(player, {table("executors", Style::Sortable), "Executors"},
                            {table("collections", Style::Sortable), "Heap collections"},
                            [](auto& recording) { return !recording.collections.empty(); }),
                 "Executors");
    const int closures = tabs->addTab(table("closures", Style::Prose), "Closures");
    tabs->addTab(makeCharts(player), "Charts");
    tabs->addTab(table("environment", Style::Prose), "Environment");
    tabs->setCurrentIndex(stage);
    tabs->setCornerWidget(makeStageChooser(player, "Latest stage"));
    player.follow(tabs, [tabs, cells, stage, closures, &player, wasRefused = false]() mutable {
        const Scene scene = player.scene();
        if (tabs->isTabVisible(cells) == scene.recording().cells.empty()) {
            tabs->setTabVisible(cells, !scene.recording().cells.empty());
        }
        const auto& shipped = scene.recording().closures;
        const bool refused = !shipped.empty() && !shipped.back().failure.empty();
        if (!std::exchange(wasRefused, refused) && refused) {
            tabs->setCurrentIndex(closures);
        }

        const auto rename = [tabs](int index, const QString& name) {
            if (tabs->tabText(index) != name) {
                tabs->setTabText(index, name);
            }
        };
        const auto count = analysis::findings(scene.recording(), scene.time()).size();
        const auto* shown = scene.moment().stage();
        rename(0, count > 0 ? QString("Findings (%1)").arg(count) : "Findings");
        rename(stage, shown != nullptr ? qt("Stage " + trace::stageName(shown->id)) : "Stage");
    });
    return tabs;
}

} // namespace crossings::ui
