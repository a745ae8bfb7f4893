#include "analysis/quantiles.h"

namespace crossings::analysis {

void Ranking::update(const trace::Recording& recording, const trace::Stage& stage) {
    const std::vector<int>& ended = stage.group.ended.values;
    std::array<std::vector<std::pair<std::int64_t, std::uint32_t>>, trace::metricCount> fresh;
    for (; ranked_ < ended.size(); ++ranked_) {
        const trace::Task& task = recording.tasks[ended[ranked_]];
        for (std::size_t metric = 0; metric < trace::metricCount && task.outcome == trace::Outcome::Succeeded;
             ++metric) {
            if (task.metrics.values[metric] >= 0) {
                fresh[metric].emplace_back(task.metrics.values[metric], ranked_);
            }
        }
    }
    for (std::size_t metric = 0; metric < trace::metricCount && !fresh[0].empty(); ++metric) {
        const auto valueOf = [&](std::uint32_t position) {
            return recording.tasks[ended[position]].metrics.values[metric];
        };
        const auto& old = orders_[metric];
        std::vector<std::uint32_t> merged;
        merged.reserve(old.size() + fresh[metric].size());
        std::ranges::sort(fresh[metric]);
        auto copied = old.begin();
        for (const auto& [value, position] : fresh[metric]) {
            const auto place = std::ranges::upper_bound(copied, old.end(), value, {}, valueOf);
            merged.insert(merged.end(), std::exchange(copied, place), place);
            merged.push_back(position);
        }
        merged.insert(merged.end(), copied, old.end());
        orders_[metric] = std::move(merged);
    }
}

std::optional<Quantiles> Ranking::at(const trace::Recording& recording, const trace::Stage& stage, trace::Metric metric,
                                     Time time) const {
    // Counted a block at a time, which the compiler turns into vector instructions.
    constexpr std::size_t block = 256;
    const std::span order(orders_[std::to_underlying(metric)]);
    const auto endedCount = static_cast<std::uint32_t>(stage.group.ended.countAt(time));
    std::vector<std::size_t> before{0};
    for (std::size_t start = 0; start < order.size(); start += block) {
        std::uint32_t count = 0;
        const auto add = [&](auto positions) {
            for (const std::uint32_t position : positions) {
                count += position < endedCount ? 1 : 0;
            }
        };
        start + block <= order.size() ? add(order.subspan(start).first<block>()) : add(order.subspan(start));
        before.push_back(before.back() + count);
    }
    const std::size_t total = before.back();
    if (total == 0) {
        return std::nullopt;
    }
    Quantiles quantiles{};
    for (auto&& [point, value] : std::views::zip(quantilePoints, quantiles)) {
        const std::size_t rank = std::min(static_cast<std::size_t>(point * total), total - 1);
        const std::size_t index = std::ranges::upper_bound(before, rank) - before.begin() - 1;
        auto members = order.subspan(index * block) | std::views::filter([&](auto p) { return p < endedCount; });
        const std::uint32_t position = *std::ranges::next(members.begin(), rank - before[index]);
        value = *recording.tasks[stage.group.ended.values[position]].metrics[metric];
    }
    return quantiles;
}

} // namespace crossings::analysis
