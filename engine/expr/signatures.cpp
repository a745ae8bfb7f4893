#include "expr/signatures.h"

#include "base/installation.h"
#include "base/text.h"

namespace crossings::expr {
namespace {

/// As Python writes it.
ExprPtr defaultOf(std::string_view written) {
    if (written == "None") {
        return nullOf({});
    }
    if (written == "True" || written == "False") {
        return literal(data::Kind::Boolean, written == "True");
    }
    if (written.starts_with('\'')) {
        return literal(data::Kind::String, written.substr(1, written.size() - 2));
    }
    return literal(data::Kind::Int, parseNumber<std::int64_t>(written).value());
}

Signature signatureOf(std::string_view parameters) {
    Signature signature;
    for (const auto written : parameters | std::views::split(std::string_view(", "))) {
        const std::string_view parameter(written);
        signature.most = parameter.starts_with('*') ? maxWeight : signature.most + 1;
        if (const std::size_t sign = parameter.find('='); sign != std::string_view::npos) {
            signature.defaults.push_back(defaultOf(parameter.substr(sign + 1)));
        } else if (!parameter.starts_with('*') && !parameter.ends_with('?')) {
            ++signature.least;
        }
    }
    return signature;
}

} // namespace

std::map<std::string, Signature> readSignatures() {
    std::map<std::string, Signature> all;
    std::map<std::string, std::string> secondNames;
    for (const std::string& line :
         split(readFile(installation::pythonPackages() / "pyspark/sql/signatures.txt", MiB), '\n')) {
        if (line.starts_with('#')) {
            continue;
        }
        if (const std::size_t open = line.find('('); open != std::string::npos) {
            all[line.substr(0, open)] = signatureOf(line.substr(open + 1, line.size() - open - 2));
        } else if (const std::size_t sign = line.find(" = "); sign != std::string::npos) {
            secondNames[line.substr(0, sign)] = line.substr(sign + 3);
        }
    }
    for (const auto& [name, original] : secondNames) {
        all[name] = all.at(original);
        all[name].sameAs = original;
    }
    return all;
}

} // namespace crossings::expr
