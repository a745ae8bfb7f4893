#include "ui/window/compare_dialog.h"

#include "analysis/bar_chart.h"
#include "analysis/comparison.h"
#include "analysis/narration.h"
#include "base/text.h"
#include "lesson/figures.h"
#include "ui/widgets.h"

namespace crossings::ui {

CompareDialog::CompareDialog(QWidget* parent, Player& player, Runs& runs, std::vector<SharedReplay> chosen)
    : QDialog(parent), runs_(runs), chosen_(std::move(chosen)), job_(makeChooser("Job")),
      table_(new TableView(
          player, "comparison",
          [this](Scene scene) {
              adjust(scene);
              return findView("compare").table(scene);
          },
          TableView::Style::Fixed)) {
    setWindowTitle("Compare runs");
    for (const auto& [name, label] :
         {std::pair("bars", "One figure"), {"compare", "All figures"}, {"compare-maps", "Maps"}}) {
        auto* view = new PictureView(player, name, findView(name).picture(true));
        view->adjust = [this](Scene& scene) { adjust(scene); };
        tabs_->addTab(view, label);
    }
    tabs_->addTab(table_, "Table");
    tabs_->addTab(answers_ = new TableView(
                      player, "answers",
                      [this](Scene scene) {
                          adjust(scene);
                          return analysis::Comparison(scene.compared).answers();
                      },
                      TableView::Style::Fixed),
                  "Answers");
    tabs_->setCornerWidget(row({metric_, job_}));
    job_->hide();
    connect(tabs_, &QTabWidget::currentChanged, this, [this](int tab) {
        metric_->setVisible(tab == 0);
        job_->setVisible(tab > 0);
    });
    list_->setAccessibleName("History");
    list_->setObjectName("history");
    list_->setWordWrap(true);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    actions_ = row({makeButton("Show",
                               [this] {
                                   Q_EMIT showWanted(groups_.at(list_->currentRow()).back());
                                   accept();
                               }),
                    makeButton("Rename", [this] { list_->editItem(list_->currentItem()); }), nullptr});
    QWidget* history = makeCard("History", column({makeLabel("HISTORY", "eyebrow"), list_, actions_}));
    history->setFixedWidth(parent->fontMetrics().height() * 12);
    const auto exportView = [this, &player] {
        if (!chosen_.empty()) {
            constexpr std::array viewsByTab{"bars", "compare", "compare-maps", "compare", "compare"};
            Q_EMIT exportWanted({.view = viewsByTab.at(tabs_->currentIndex()),
                                 .replay = chosen_.front(),
                                 .compared = chosen_,
                                 .job = job_->currentData().toInt(),
                                 .chart = {.metric = metric_->currentData().toString().toStdString()},
                                 .dark = player.theme().dark});
        }
    };
    QWidget* buttons =
        row({makeLabel("Bytes repeat from run to run. Times do not, so they show the median and range.", "muted"),
             nullptr, makeButton("Export…", exportView), makeButton("Close", [this] { reject(); })});
    arrange(QBoxLayout::LeftToRight, {history, column({makeCard("Comparison", tabs_), buttons})}, this)
        ->setContentsMargins(10, 10, 10, 10);
    resize(parent->size() * 0.94);

    if (const auto groups = runs.groups(); chosen_.empty()) {
        chosen_.append_range(groups | std::views::drop(std::max(std::ssize(groups) - 2, 0Z)) | std::views::join);
    }
    connect(list_, &QListWidget::itemChanged, this, [this](QListWidgetItem* item) {
        const auto& group = groups_.at(list_->row(item));
        if (const std::string title = item->text().trimmed().toStdString();
            !title.empty() && title != group.front()->title()) {
            runs_.rename(group, title);
        }
        choose();
    });
    connect(job_, &QComboBox::activated, this, &CompareDialog::choose);
    connect(&runs, &Runs::changed, this, &CompareDialog::fill);
    connect(metric_, &QComboBox::activated, this, &CompareDialog::choose);
    fill();
    const auto variants = analysis::groupRepeats(lesson::variantOf({}, chosen_).runs);
    metric_->setCurrentIndex(metric_->findData(qt(analysis::mostTellingMetric(variants))));
}

void CompareDialog::fill() {
    groups_ = runs_.groups();
    const QSignalBlocker quiet(list_);
    list_->clear();
    for (const auto& group : groups_) {
        auto* item = new QListWidgetItem(qt(group.front()->title()), list_);
        item->setFlags(item->flags() | Qt::ItemIsEditable);
        if (const auto& end = group.back()->recording().end; !end || end->outcome != trace::Outcome::Succeeded) {
            item->setIcon(style()->standardIcon(QStyle::SP_MessageBoxWarning));
        }
        item->setToolTip(
            tooltip(text("{}\n{}", showCount(std::ssize(group), "run"), analysis::outcome(*group.back()))));
        item->setCheckState(std::ranges::find_first_of(group, chosen_) != group.end() ? Qt::Checked : Qt::Unchecked);
    }
    list_->setCurrentRow(list_->count() - 1);
    actions_->setEnabled(!groups_.empty());
    choose();
}

void CompareDialog::choose() {
    const auto before = std::exchange(chosen_, {});
    std::set<int> jobs;
    for (const auto& [index, group] : groups_ | std::views::enumerate) {
        if (list_->item(int(index))->checkState() == Qt::Checked) {
            chosen_.append_range(group);
            jobs.insert_range(group.front()->recording().jobs | std::views::keys);
        }
    }
    const QVariant job = job_->currentData();
    job_->clear();
    job_->addItem("Whole runs", trace::none);
    for (const int id : jobs) {
        job_->addItem(QString("Job %1 only").arg(id), id);
    }
    job_->setCurrentIndex(std::max(job_->findData(job), 0));
    table_->refresh();
    answers_->refresh();
    tabs_->currentWidget()->update();
}

void CompareDialog::adjust(Scene& scene) const {
    scene.selection = {};
    scene.lit.clear();
    scene.poster.reset();
    scene.chart.metric = metric_->currentData().toString().toStdString();
    scene.job = job_->currentData().toInt();
    for (const auto& run : chosen_) {
        scene.compared.push_back(run.get());
    }
}

} // namespace crossings::ui
