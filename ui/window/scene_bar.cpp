#include "ui/window/scene_bar.h"

#include "base/text.h"
#include "ui/panel/panel.h"
#include "ui/widgets.h"

#include <QMenu>
#include <QTabBar>

namespace crossings::ui {
namespace {

QWidget* makeTopicTabs(Player& player) {
    auto* tabs = new QTabBar;
    tabs->setObjectName("topics");
    tabs->setAccessibleName("Scene");
    tabs->setFocusPolicy(Qt::TabFocus);
    tabs->setDrawBase(false);
    tabs->setExpanding(false);
    for (const analysis::TopicTerm& term : analysis::topicTerms) {
        tabs->setTabToolTip(tabs->addTab(term.label), term.title);
    }
    QObject::connect(tabs, &QTabBar::currentChanged, tabs,
                     [&player](int index) { player.setTopic(analysis::Topic(index)); });
    player.follow(tabs, [tabs, &player] {
        const QSignalBlocker quiet(tabs);
        for (const analysis::TopicTerm& term : analysis::topicTerms) {
            const bool offered =
                term.topic == player.topic() || analysis::isUsed(player.replay()->recording(), term.topic);
            if (tabs->isTabVisible(int(term.topic)) != offered) {
                tabs->setTabVisible(int(term.topic), offered);
                tabs->updateGeometry();
            }
        }
        tabs->setCurrentIndex(int(player.topic()));
    });
    return tabs;
}

QWidget* makeSizeChooser(Workspace& workspace) {
    QComboBox* chooser = makeChooser("Size of the run");
    chooser->setToolTip("A small run draws every record. A full one gives the lesson's figures.");
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    chooser->addItems({"", "Full size"});
    QObject::connect(chooser, &QComboBox::activated, chooser,
                     [&workspace](int index) { workspace.chooseSize(index == 0); });
    const auto refresh = [chooser, &workspace] {
        const lesson::Lesson* lesson = workspace.lesson();
        chooser->setVisible(lesson != nullptr && lesson->small);
        if (lesson != nullptr && lesson->small) {
            chooser->setItemText(0, qt(lesson->small->label));
            chooser->setCurrentIndex(workspace.document().lesson.small ? 0 : 1);
        }
    };
    QObject::connect(&workspace, &Workspace::opened, chooser, refresh);
    chooser->hide();
    return chooser;
}

QWidget* makeBesideChooser(Workspace& workspace) {
    QPushButton* button = makeButton("Side by side ▾", [] {});
    button->setObjectName("beside");
    auto* menu = new QMenu(button);
    QObject::connect(button, &QPushButton::clicked, menu, [button, menu, &workspace] {
        menu->clear();
        menu->addAction("This run alone", [&workspace] { workspace.playBeside({}); });
        for (const Companion& other : workspace.companions()) {
            menu->addAction(verbatim("Beside " + shortened(other.title, 60)),
                            [&workspace, other] { workspace.playBeside(other); })
                ->setEnabled(!workspace.runs.isBusy());
        }
        menu->actions().front()->setEnabled(workspace.player.beside() != nullptr);
        if (menu->actions().size() == 1) {
            menu->addAction("Run or open another to play it beside this one")->setEnabled(false);
        }
        menu->popup(button->mapToGlobal(button->rect().bottomLeft()));
    });
    return button;
}

} // namespace

QWidget* makeSceneBar(Workspace& workspace) {
    Player& player = workspace.player;
    QWidget* stages = makeStageChooser(player, "Largest stage");
    QObject::connect(&player, &Player::changed, stages, [stages, &player] {
        const bool byStage = player.topic() == analysis::Topic::Shuffle || player.topic() == analysis::Topic::Pipe;
        stages->setVisible(byStage && player.replay()->recording().stages.size() > 1);
    });
    stages->hide();
    QWidget* choosers = row({stages, makeSizeChooser(workspace), makeBesideChooser(workspace)});
    choosers->setObjectName("sceneChoosers");
    QWidget* bar = row({makeTopicTabs(workspace.player), nullptr, choosers});
    bar->setObjectName("sceneBar");
    return bar;
}

} // namespace crossings::ui
