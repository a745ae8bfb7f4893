#pragma once

#include "ui/scenes/scenes.h"

namespace crossings::ui {

/// Machines one above another with the network between them. In each: objects, bytes on disk, and objects again.
struct ShuffleLayout {
    struct Lane {
        QRectF machine;
        QRectF objects;
        QRectF disk;
        QRectF rebuilt;
    };

    ShuffleLayout(QRectF area, int laneCount, double em);

    /// Each pile's part of its lane, if the fullest lane of any run on show has `most` of them.
    std::vector<QRectF> pileAreas(const analysis::ShuffleModel& model, int most) const;
    /// From a lane's disk to another's reduce tasks. What is remote goes through the network, even within one lane.
    Way wayBetween(int from, double fromY, int to, bool remote) const;

    /// How far down a pile its blocks arrive, as a share of its height.
    double inlet = 0.5;
    QRectF header;
    QRectF footer;
    QRectF band;
    std::vector<Lane> lanes;
};

int mostPilesInALane(Takes takes);
/// For a run in which every record was recorded, and for one that is known by its blocks.
void paintShuffledRecords(Easel& easel, const ShuffleLayout& layout, const Take& take, Takes all);
void paintShuffledBlocks(Easel& easel, const ShuffleLayout& layout, const Take& take, Takes all);

} // namespace crossings::ui
