#include "lesson/glossary.h"

#include "base/installation.h"
#include "base/text.h"
#include "lesson/manifest.h"

namespace crossings::lesson {
namespace {

std::vector<Term> loadGlossary() {
    const Path file = installation::resources() / "glossary.toml";
    const toml::table document = parseManifest(file);
    const Section top(file, document, {"terms"});
    std::vector<Term> terms;
    for (const auto& node : top.list("terms", 1)) {
        const Section section = top.child(node, {"name", "also", "meaning"});
        Term term{.name = section.words("name"), .forms = section.names("also"), .meaning = section.words("meaning")};
        term.forms.push_back(lowered(term.name));
        term.forms.push_back(lowered(term.name) + "s");
        terms.push_back(std::move(term));
    }
    std::ranges::sort(terms, {}, [](const Term& term) { return lowered(term.name); });
    return terms;
}

} // namespace

const std::vector<Term>& glossary() {
    static const std::vector<Term> terms = loadGlossary();
    return terms;
}

const Term* findTerm(std::string_view words) {
    const std::string wanted = lowered(words);
    const auto found =
        std::ranges::find_if(glossary(), [&](const Term& term) { return std::ranges::contains(term.forms, wanted); });
    return found == glossary().end() ? nullptr : &*found;
}

} // namespace crossings::lesson
