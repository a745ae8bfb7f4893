#pragma once

#include "analysis/table.h"
#include "base/files.h"

/// What a learner hands in. The app and the web page write the same file, which docs/publishing.md describes.
namespace crossings::lesson {

struct Answer {
    std::string lesson;
    std::string question; ///< Its beat's title.
    std::string choice;
    std::optional<bool> right; ///< Unknown for a prediction that has not been settled.
};

struct Answers {
    std::string learner; ///< A random id, by which a file that is handed in twice counts once.
    std::vector<Answer> answers;
};

std::string toFile(const Answers& answers);
/// Throws an Error that names the file and the cause.
Answers readAnswers(const Path& file);
/// How many learners made each choice. Of one learner's answers to a question, the last counts.
analysis::Table tally(const std::vector<Answers>& handedIn);

} // namespace crossings::lesson
