#pragma once

#include "base/text.h"
#include "plan/explain.h"

#include <QRegularExpression>

namespace crossings::tests {

/// Each step, and then its inputs in braces. A table shows as its columns, and no column shows its id.
inline QString written(const plan::PlanPtr& plan) {
    const plan::Caption caption = plan::captionOf(plan->node);
    QString words =
        QString::fromStdString(plan->is<plan::RddScan>() ? caption.detail : caption.name + " " + caption.detail);
    QStringList inputs;
    for (const plan::PlanPtr& child : plan->children) {
        inputs.append(written(child));
    }
    words = words.remove(QRegularExpression("#\\d+L?")).trimmed();
    return inputs.isEmpty() ? words : words + " {" + inputs.join(" | ") + "}";
}

/// Of nullable integers.
inline plan::PlanPtr tableOf(const std::vector<std::string>& names, plan::Ids& ids) {
    plan::RddScan scan;
    for (const std::string& name : names) {
        scan.output.list.push_back(ids.column(name, {data::Kind::Int}, true));
    }
    return plan::make(scan, {}, 0);
}

} // namespace crossings::tests
