#pragma once

#include "ui/player.h"

#include <QPushButton>
#include <QSplitter>

namespace crossings::ui {

enum class Pane : std::uint8_t { Lesson, Script, Output, Map, Inspector, Totals, Panel };
inline constexpr std::array paneNames{"Lesson", "Script", "Output", "Map", "Inspector", "Totals", "Panel"};

/// Lays the panes out, hides and resizes them, and remembers how they were.
class Panes : public QSplitter {
public:
    Panes(Player& player, QWidget* lesson, QWidget* script, QWidget* output, QWidget* sceneBar);

    /// The inspector, the totals and the panel are wanted only while exploring.
    bool isWanted(Pane pane) const { return wanted_.at(std::to_underlying(pane)) && (exploring_ || pane <= Pane::Map); }
    bool isExploring() const { return exploring_; }
    void setExploring(bool exploring);
    /// Over the main picture. False if it was that way already.
    bool setPanelRaised(bool raised);
    void setWanted(Pane pane, bool wanted);
    /// Shows only these until called with none, when the user's own layout returns.
    void present(const std::vector<Pane>& only);
    /// An event log has no use for the panes of a script.
    void setScriptless(bool scriptless);
    void reset();
    void remember() const;
    QWidget* map() const { return map_; }

private:
    void apply(const std::function<bool(Pane)>& shown);
    void sizeLessonType();
    QWidget* makeStripRow(Player& player);

    QWidget* map_;
    QPushButton* raise_ = nullptr;
    bool exploring_ = false;
    std::array<QWidget*, paneNames.size()> cards_{};
    std::array<bool, paneNames.size()> wanted_{};
    std::array<QSplitter*, 5> splitters_{}; ///< Inner ones first.
    std::vector<QByteArray> beforePresenting_;
    bool scriptless_ = false;
    double em_ = 0;
};

} // namespace crossings::ui
