#include "lesson/answers.h"

#include "analysis/report.h"
#include "base/notebook.h"
#include "base/text.h"

#include <boost/json.hpp>

namespace crossings::lesson {
namespace {

constexpr auto answersFormat = "crossings-answers";
constexpr int answersVersion = 1;

Answer answerIn(const boost::json::value& one) {
    const auto words = [&](const char* key) { return std::string(one.at(key).as_string()); };
    const boost::json::value& right = one.at("right");
    return {words("lesson"), words("question"), words("choice"),
            right.is_null() ? std::nullopt : std::optional(right.as_bool())};
}

} // namespace

std::string toFile(const Answers& answers) {
    boost::json::array list;
    for (const Answer& answer : answers.answers) {
        list.push_back(boost::json::object{{"lesson", answer.lesson},
                                           {"question", answer.question},
                                           {"choice", answer.choice},
                                           {"right", boost::json::value_from(answer.right)}});
    }
    return analysis::toJsonText(boost::json::object{{"format", answersFormat},
                                                    {"version", answersVersion},
                                                    {"learner", answers.learner},
                                                    {"answers", std::move(list)}});
}

Answers readAnswers(const Path& file) {
    const std::string source = plainLines(readFile(file, 4 * MiB));
    try {
        const boost::json::value whole = boost::json::parse(source);
        if (whole.at("format") == answersFormat) {
            if (whole.at("version") != answersVersion) {
                fail("{} was saved by a newer Crossings.", file.string());
            }
            return {std::string(whole.at("learner").as_string()),
                    {std::from_range, whole.at("answers").as_array() | std::views::transform(answerIn)}};
        }
    } catch (const boost::system::system_error& error) {
        fail("{} is not a file of answers: {}.", file.string(), error.code().message());
    }
    fail("{} is not a file of answers.", file.string());
}

analysis::Table tally(const std::vector<Answers>& handedIn) {
    using Question = std::pair<std::string, std::string>;
    std::map<Question, std::map<std::string, Answer>> byLearner;
    for (const Answers& file : handedIn) {
        for (const Answer& answer : file.answers) {
            byLearner[{answer.lesson, answer.question}][file.learner] = answer;
        }
    }
    std::vector<analysis::Row> rows;
    for (const auto& [question, answers] : byLearner) {
        std::map<std::string, std::pair<Count, Count>> counts;
        for (const Answer& answer : answers | std::views::values) {
            auto& [chosen, right] = counts[answer.choice];
            ++chosen;
            right += answer.right.value_or(false) ? 1 : 0;
        }
        for (const auto& [choice, count] : counts) {
            rows.push_back({{question.first,
                             question.second,
                             choice,
                             {analysis::Unit::Count, count.first},
                             {analysis::Unit::Count, count.second},
                             {analysis::Unit::Count, answers.size()}}});
        }
    }
    analysis::Table table{.columns = {{"lesson"}, {"question"}, {"choice"}, {"learners"}, {"right"}, {"answered"}}};
    table.setRows(std::move(rows));
    return table;
}

} // namespace crossings::lesson
