#include "analysis/vocabulary.h"
#include "base/text.h"
#include "ui/scenes/close_up.h"
#include "ui/scenes/scenes.h"

namespace crossings::ui {
namespace {

using analysis::RecordModel;

/// Where else the record's key was seen, and how often it changed form.
void paintJourney(Easel& easel, QRectF area, const RecordModel& model, const std::string& key) {
    const QRectF stops = cutBottom(area, easel.lineHeight);
    const std::string counts =
        text(" in all samples: packed {}×, rebuilt {}×", showCount(model.encodings), showCount(model.decodings));
    easel.label(area, "Key “" + easel.fitted(key, area.width() - easel.width(counts) - (3 * easel.em)) + "”" + counts);
    double x = stops.left();
    for (const RecordModel::Stop& stop : model.journey) {
        const std::string name = analysis::termFor(stop.boundary).name;
        const QRectF chip(x, stops.top(), easel.width(name) + (0.5 * easel.em), stops.height());
        if (chip.right() > stops.right()) {
            break;
        }
        const QColor color = colorOf(stop.boundary);
        easel.canvas.box(chip, faded(color, 0.3),
                         stop.sample == model.sample ? easel.theme.text : QColor(Qt::transparent), 0.2);
        easel.label(chip, name, {.align = Qt::AlignHCenter});
        easel.spot(chip, {.sample = stop.sample, .record = stop.record}, analysis::Topic::Record,
                   "Click to see it there.");
        x = chip.right() + (0.2 * easel.em);
    }
}

void paintSizes(Easel& easel, const QRectF& area, const analysis::Inspection& inspection) {
    std::vector<std::string> figures;
    figures.reserve(inspection.sizes.size());
    for (const auto& [name, size] : inspection.sizes) {
        figures.push_back(text("{} {}", showBytes(std::llround(size)), name.starts_with("live") ? "live" : name));
    }
    std::string line = inspection.sizesTitle + ": " + join(figures, ", ");
    if (figures.empty()) { // a task, which is told by its parts
        std::ranges::for_each(inspection.shares,
                              [&](auto& share) { figures.push_back(share.name + " " + showBytes(share.bytes)); });
        line = join(figures, ", ");
    }

    easel.label(area, easel.fitted(inspection.sample->notes.format + ". " + line, area.width()), {.muted = true});
}

} // namespace

bool paintRecord(Easel& easel, QRectF area, const Take& take, Takes all) {
    const auto& model = take.model<RecordModel>();
    if (model.sample == trace::none) {
        return false;
    }
    const analysis::Inspection& inspection = model.inspection;
    const trace::Sampled& sample = *inspection.sample;
    const bool hasKey = model.record < std::ssize(sample.notes.seen);
    const std::string key = hasKey ? sample.notes.seen[model.record].key : "";
    if (!model.journey.empty()) {
        paintJourney(easel, cutBottom(area, 2 * easel.lineHeight), model, key);
    }
    paintSizes(easel, cutBottom(area, easel.lineHeight), inspection);
    const auto progress = [&](RecordModel::Phase phase) { return take.progressTo(model.phases.at(phase)); };
    paintCloseUp(easel, area,
                 {sample.notes, model.record, model.from, model.to, model.cameAsBytes, model.staysBytes,
                  analysis::termFor(sample.boundary).name, KeyColors(all)(key), progress(RecordModel::Packing),
                  model.compression == 1 ? 0 : progress(RecordModel::Compressing), progress(RecordModel::Travelling),
                  progress(RecordModel::Rebuilding), model.compression});
    return true;
}

} // namespace crossings::ui
