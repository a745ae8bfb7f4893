#include "eventlog/event_order.h"

namespace crossings::eventlog {

Time EventOrder::add(trace::Event event, std::int64_t milliseconds, Time cause) {
    const bool known = milliseconds > 0 && milliseconds < 9'000'000'000'000;
    const Time time = std::max<Time>(known ? std::chrono::milliseconds(milliseconds) : now_, cause);
    now_ = std::max(now_, time);
    return trace::timeOf(waiting_.emplace_back(std::move(event))) = time;
}

std::vector<trace::Event> EventOrder::take(Time epoch, bool all) {
    std::vector<std::pair<Time, std::size_t>> order;
    order.reserve(waiting_.size());
    for (trace::Event& event : waiting_) {
        order.emplace_back(trace::timeOf(event), order.size());
    }
    std::ranges::sort(order);
    std::vector<trace::Event> due;
    std::vector<trace::Event> rest;
    due.reserve(order.size() + 2);
    rest.reserve(order.size() + 64);
    for (const auto& [time, position] : order) {
        if (all || due.size() < order.size() / 2) {
            last_ = std::max(std::min<Time>(time - epoch, std::chrono::years(9)), last_ + Time(1));
            trace::timeOf(due.emplace_back(std::move(waiting_[position]))) = last_;
        } else {
            rest.push_back(std::move(waiting_[position]));
        }
    }
    waiting_ = std::move(rest);
    return due;
}

} // namespace crossings::eventlog
