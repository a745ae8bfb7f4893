#pragma once

#include <string>
#include <vector>

namespace crossings::lesson {

struct Term {
    std::string name;
    std::vector<std::string> forms; ///< All the ways in which a lesson may write it, in lower case.
    std::string meaning;
};

/// In alphabetical order.
const std::vector<Term>& glossary();
const Term* findTerm(std::string_view words);

} // namespace crossings::lesson
