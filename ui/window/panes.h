#pragma once

#include "ui/player.h"

#include <QPushButton>
#include <QSplitter>

namespace crossings::ui {

enum class Pane : std::uint8_t { Lesson, Script, Output, Map, Inspector, Totals, Panel };
inline constexpr std::array paneNames{"Lesson", "Script", "Output", "Map", "Inspector", "Totals", "Panel"};

/// Where a lesson's words stand, and what goes with them.
enum class Guidance : std::uint8_t { None, BesideScene, BesidePair, BesidePoster, BesideScript };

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
    /// While a lesson leads, only its words and its picture are shown, until the user explores.
    void setGuidance(Guidance guidance);
    bool isLed() const;
    /// Two runs side by side in large type need all the width, so the words go above them.
    bool hasWordsAbove() const;
    void reset();
    void remember() const;
    QWidget* map() const { return map_; }

private:
    void layOut();
    void layOutDesk();
    void layOutOnly(const std::vector<Pane>& only);
    void showPictureControls();
    bool presentsLesson() const;
    void apply(const std::function<bool(Pane)>& shown);
    QWidget* makeStripRow(Player& player);

    QWidget* map_;
    QPushButton* raise_ = nullptr;
    bool exploring_ = false;
    std::array<QWidget*, paneNames.size()> cards_{};
    std::array<bool, paneNames.size()> wanted_{};
    std::array<QSplitter*, 5> splitters_{}; ///< Inner ones first.
    std::vector<QByteArray> deskLayout_;    ///< Kept while another is in force.
    std::vector<Pane> presented_;
    Guidance guidance_ = Guidance::None;
    bool scriptless_ = false;
};

} // namespace crossings::ui
