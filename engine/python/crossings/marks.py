"""Finds a script's crossings in its syntax tree, by following what each name holds. It runs none of the script."""

import ast
import builtins
from typing import NamedTuple

_STARTING_POINTS = {"pyspark": "SparkContext", "pyspark.sql": "SparkSession"}  # of all that `import *` brings
_FUNCTIONS = "pyspark.sql.functions"
_UDF_MAKERS = {"udf": "row-udf", "pandas_udf": "arrow-udf", "arrow_udf": "arrow-udf"}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TAKE_COLUMNS = _words("select withColumn withColumns where filter agg groupBy orderBy")
_ONLY_ON_FRAMES = _words("""withColumn withColumns withColumnRenamed selectExpr printSchema toPandas groupBy orderBy
    dropDuplicates crossJoin mapInPandas mapInArrow createOrReplaceTempView unionByName hint""")
_PAIR_SHUFFLES = _words("reduceByKey groupByKey aggregateByKey foldByKey combineByKey sortByKey sortBy leftOuterJoin")
_ONLY_ON_RDDS = _PAIR_SHUFFLES | _words("flatMap mapValues flatMapValues mapPartitions mapPartitionsWithIndex keyBy")
_RDD_FUNCTIONS = _ONLY_ON_RDDS - _words("groupByKey sortByKey leftOuterJoin") | _words(
    "map filter groupBy reduce fold aggregate"
)
_SHUFFLES = _PAIR_SHUFFLES | _words("""groupBy groupby join distinct dropDuplicates drop_duplicates orderBy sort
    repartition
    repartitionByRange rollup cube intersect intersection subtract exceptAll cogroup partitionBy rightOuterJoin
    fullOuterJoin over""")
_ARROW_METHODS = _words("mapInPandas mapInArrow applyInPandas applyInArrow")
_SOURCES = {"rdd": _words("parallelize textFile wholeTextFiles emptyRDD"), "frame": _words("createDataFrame toDF")}
_ACTIONS = {
    "collect": _words("collect collectAsMap toLocalIterator"),
    "to-pandas": _words("toPandas toArrow"),
    "take": _words("take head first tail top takeOrdered takeSample"),
    "show": _words("show"),
}
_LEAVE_SPARK = frozenset[str]().union(
    *_ACTIONS.values(), _words("count reduce fold aggregate columns schema dtypes write")
)
_UNBOUNDED = _words("collect_list collect_set explode explode_outer posexplode")
_READS = _words("table load parquet csv json text orc textFile")
_GROW = _words("join crossJoin union unionAll unionByName flatMap")
_MESSAGES = {
    "row-udf": "{} sends its columns to a Python worker and back, as pickles.",
    "arrow-udf": "{} sends its columns to a Python worker and back, as Arrow batches.",
    "possible-udf": "{} is applied to a column. If it is a UDF, every row goes to Python.",
    "rdd-function": "{} pickles a function, and pipes every record through a Python worker.",
    "collect": "{} brings its rows to the driver, and on to the script.",
    "to-pandas": "{} brings its rows to the driver, and on to the script.",
    "take": "{} brings a few rows to the driver.",
    "show": "{} brings a few rows to the driver.",
    "shuffle": "{} can shuffle rows between executors, by way of the disk.",
    "broadcast": "{} sends a copy to every executor.",
    "cache": "{} keeps encoded partitions on the executors.",
    "captured-self": "The function given to {} refers to self, so the whole object is pickled.",
    "with-column-loop": "{} in a loop adds a projection each time, which the driver must analyse.",
}


class Mark(NamedTuple):
    line: int
    kind: str
    bounded: bool | None  # of what comes to the driver
    message: str
    subject: str = ""  # a source that cannot be reached


class _Value(NamedTuple):
    kind: str = "unknown"  # or: import, plain, function, column, frame, rdd, session, context, or a kind of UDF
    name: str = ""  # of an import
    bounded: bool = False
    uses_self: bool = False
    text: str = ""  # of a string constant


def _is_self(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "self"


class Scanner(ast.NodeVisitor):
    """Each visit of an expression returns what it holds."""

    def __init__(self, tree: ast.Module) -> None:
        self.marks: set[Mark] = set()
        # For the checks before a run: what is used, what is read and whether that is a table, and what is made.
        self.uses: set[tuple[int, str, str]] = set()
        self.sources: set[tuple[int, bool, str]] = set()
        self.made: set[str] = set()
        self._names: dict[str, _Value] = {"spark": _Value("session"), "sc": _Value("context")}
        self._star_imported = False
        self._loops = 0
        # What nothing assigns, such as a parameter, is known by the methods that are called on it.
        self._presumed = {
            ast.unparse(node.value): _Value("rdd" if node.attr in _ONLY_ON_RDDS else "frame")
            for node in ast.walk(tree)
            if isinstance(node, ast.Attribute)
            and node.attr in _ONLY_ON_RDDS | _ONLY_ON_FRAMES
            and isinstance(node.value, ast.Name)
        }
        self._functions: list[tuple[ast.FunctionDef | ast.AsyncFunctionDef, dict[str, _Value]]] = []
        self.visit(tree)
        for function, scope in self._functions:  # after all that is around them, which they may use
            self._names = scope | {
                arg.arg: self._parameter(arg) for arg in ast.walk(function.args) if isinstance(arg, ast.arg)
            }
            for statement in function.body:
                self.visit(statement)
            scope.update({name: value for name, value in self._names.items() if name.startswith("self.")})

    def crossings(self) -> list[Mark]:
        on_heap = any(name.startswith("crossings.") for _, _, name in self.uses)  # so that none goes to Python
        found = (mark for mark in self.marks if not (on_heap and mark.kind in ("rdd-function", "captured-self")))
        return sorted(found, key=lambda mark: (mark.line, mark.kind, mark.message))

    def _value(self, node: ast.AST) -> _Value:
        return self.visit(node) or _Value()

    def _parameter(self, arg: ast.arg) -> _Value:
        hint = self._value(arg.annotation).name if arg.annotation else ""
        kinds = {
            "DataFrame": "frame",
            "RDD": "rdd",
            "Column": "column",
            "SparkSession": "session",
            "SparkContext": "context",
        }
        if hint:
            return _Value(kinds.get(hint.rpartition(".")[2], "unknown") if hint.startswith("pyspark") else "plain")
        return _Value({"spark": "session", "sc": "context", "df": "frame", "rdd": "rdd"}.get(arg.arg, "unknown"))

    def _mark(self, call: ast.Call, kind: str, name: str, bounded: bool | None = None) -> None:
        limit = (
            "" if kind not in ("collect", "to-pandas") else " They are bounded." if bounded else " No limit is seen."
        )
        self.marks.add(Mark(call.func.end_lineno or call.lineno, kind, bounded, _MESSAGES[kind].format(name) + limit))

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            top = alias.name.partition(".")[0]
            self._names[alias.asname or top] = _Value("import", alias.name if alias.asname else top)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            self._star_imported |= alias.name == "*" and node.module == _FUNCTIONS
            name = _STARTING_POINTS.get(node.module or "", "*") if alias.name == "*" else alias.name
            self._names[alias.asname or name] = _Value("import", f"{node.module}.{name}")

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> None:
        value = self._value(node.value) if node.value else _Value()
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self._names[ast.unparse(target)] = value

    visit_AnnAssign = visit_Assign

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        decorators = [self._called(self._value(one), []) for one in node.decorator_list]
        kind = next((one.kind for one in decorators if one.kind.endswith("-udf")), "function")
        self._names[node.name] = _Value(kind, uses_self=any(map(_is_self, ast.walk(node))))
        self._functions.append((node, self._names))

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_For(self, node: ast.For | ast.While) -> None:
        self._loops += 1
        self.generic_visit(node)
        self._loops -= 1

    visit_While = visit_For

    def visit_Lambda(self, node: ast.Lambda) -> _Value:
        self.visit(node.body)
        return _Value("function", uses_self=any(map(_is_self, ast.walk(node))))

    def visit_Constant(self, node: ast.expr) -> _Value:
        self.generic_visit(node)
        return _Value(
            "plain", text=node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
        )

    visit_JoinedStr = visit_List = visit_Dict = visit_Set = visit_Constant

    def visit_ListComp(self, node: ast.ListComp | ast.DictComp | ast.GeneratorExp) -> _Value:
        targets = (name for loop in node.generators for name in ast.walk(loop.target) if isinstance(name, ast.Name))
        around, self._names = self._names, self._names | {name.id: _Value() for name in targets}
        self.generic_visit(node)
        self._names = around
        return _Value("plain")

    visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_Name(self, node: ast.Name) -> _Value:
        if node.id not in self._names and self._star_imported and node.id not in self._presumed:
            return _Value("import", f"{_FUNCTIONS}.{node.id}")
        known = self._names.get(node.id, _Value())
        return self._presumed.get(node.id, known) if known.kind == "unknown" else known

    def visit_Subscript(self, node: ast.Subscript) -> _Value:
        owner, index = self._value(node.value), self._value(node.slice)
        if owner.kind == "frame":
            return _Value("column") if isinstance(node.slice, ast.Constant) or index.kind == "unknown" else owner
        return owner._replace(text="") if owner.kind in ("plain", "column") else _Value()

    def visit_Attribute(self, node: ast.Attribute) -> _Value:
        if _is_self(node.value):
            return self._names.get(f"self.{node.attr}", _Value(uses_self=True))
        return self._member(node, self._value(node.value), node.attr)

    def _member(self, node: ast.expr, owner: _Value, name: str) -> _Value:
        self.uses.add((node.end_lineno or 0, owner.kind, f"{owner.name}.{name}" if owner.kind == "import" else name))
        if name == "write" or owner.kind == "writer":
            return _Value("writer" if owner.kind in ("frame", "writer") else "unknown")
        if owner.kind == "import":
            return _Value("import", f"{owner.name}.{name}")
        if name in ("rdd", "sparkContext"):
            return _Value("rdd" if name == "rdd" else "context", bounded=owner.bounded)
        if owner.kind == "frame":
            return _Value("plain" if name in _LEAVE_SPARK else "column")
        if owner.kind == "session" and name in ("read", "readStream"):
            return _Value("frame")
        return owner._replace(text="") if owner.kind in ("plain", "column", "session") else _Value()

    def _called(self, callee: _Value, arguments: list[_Value], use_arrow: bool = False) -> _Value:
        """What an import gives when it is called, or used as a decorator."""
        if callee.kind != "import":
            return callee
        last = callee.name.rpartition(".")[2]
        if not callee.name.startswith("pyspark"):
            return _Value(
                "plain" if callee.name.partition(".")[0] in ("pandas", "numpy", "polars", "os", "re") else "unknown"
            )
        if last in _UDF_MAKERS:
            return _Value(
                "arrow-udf" if use_arrow else _UDF_MAKERS[last], uses_self=any(one.uses_self for one in arguments)
            )
        owners = {"SparkSession": "session", "SparkContext": "context", "functions": "column"}
        kind = next((kind for owner, kind in owners.items() if owner in callee.name.split(".")), "plain")
        return _Value(kind, last if last in _UNBOUNDED else "")

    def visit_Call(self, node: ast.Call) -> _Value:
        function = node.func
        name = (
            function.attr
            if isinstance(function, ast.Attribute)
            else function.id
            if isinstance(function, ast.Name)
            else "A function"
        )
        owner = (
            self._value(function.value)
            if isinstance(function, ast.Attribute) and not _is_self(function.value)
            else None
        )
        callee = self._member(function, owner, name) if owner else self._value(function)
        given = [*node.args, *(keyword.value for keyword in node.keywords)]
        self._loops += name == "reduce"
        arguments = list(map(self._value, given))
        self._loops -= name == "reduce"
        if name == "display" and any(one.kind == "frame" for one in arguments):
            self._mark(node, "show", name, True)
        if callee.kind.endswith("-udf") and not (arguments and arguments[0].kind == "function"):
            self._mark(node, callee.kind, name)
            if callee.uses_self:
                self._mark(node, "captured-self", name)
            return _Value("column")
        if callee.kind == "import" and callee.name == f"{_FUNCTIONS}.broadcast":
            self._mark(node, "broadcast", name)
            return _Value("frame", "broadcast")
        if owner and arguments and (place := arguments[0].text):
            if owner.kind == "writer" or "TempView" in name:
                self.made.add(place)
            elif name in _READS and owner.kind in ("frame", "session", "context"):
                self.sources.add((function.end_lineno or 0, name == "table", place))
        if owner and owner.kind != "import":
            return self._method(node, owner, name, arguments)
        if callee.kind == "function":
            return _Value()
        use_arrow = any(keyword.arg == "useArrow" and ast.unparse(keyword.value) == "True" for keyword in node.keywords)
        result = self._called(callee, arguments, use_arrow)
        if result.kind == "unknown" and any(one.kind == "column" for one in arguments) and name not in vars(builtins):
            self._mark(node, "possible-udf", name)
            return _Value("column")
        return _Value() if result.kind == "unknown" else result

    def _method(self, call: ast.Call, owner: _Value, name: str, arguments: list[_Value]) -> _Value:
        kind = owner.kind
        if kind == "unknown":
            kind = "rdd" if name in _ONLY_ON_RDDS else "frame" if name in _ONLY_ON_FRAMES or name == "collect" else kind
            if name == "join" and len(arguments) > 1 and not any(isinstance(one, ast.Starred) for one in call.args):
                joins_on = len(call.args) == 1 or isinstance(call.args[1], ast.Constant | ast.List | ast.Compare)
                kind = "frame" if joins_on and arguments[0].kind in ("unknown", "frame") else kind
            kind = next((source for source, names in _SOURCES.items() if name in names), kind)
        if kind == "context":
            if name == "broadcast":
                self._mark(call, "broadcast", name)
            return _Value("rdd" if name in _SOURCES["rdd"] | {"range", "union"} else "unknown")
        if kind == "session":
            made = {"register": "row-udf"} | dict.fromkeys(("sql", "table", "range", "createDataFrame"), "frame")
            return (
                arguments[1]
                if name == "register" and arguments[1:] and arguments[1].kind.endswith("-udf")
                else _Value(made.get(name, kind))
            )
        if kind == "column" and name == "over":
            self._mark(call, "shuffle", "A window")
        return (
            self._on_data(call, owner._replace(kind=kind), name, arguments)
            if kind in ("frame", "rdd")
            else _Value(kind, owner.name)
        )

    def _on_data(self, call: ast.Call, data: _Value, name: str, arguments: list[_Value]) -> _Value:
        ships = name in ("foreach", "foreachPartition") or (data.kind == "rdd" and name in _RDD_FUNCTIONS)
        if ships or name in _ARROW_METHODS:
            self._mark(call, "rdd-function" if ships else "arrow-udf", name)
            if any(one.uses_self for one in arguments):
                self._mark(call, "captured-self", name)
        for action in (action for action, names in _ACTIONS.items() if name in names):
            self._mark(call, action, name, data.bounded or action in ("take", "show"))
        if name == "hint" and any("broadcast" in ast.unparse(one).lower() for one in call.args):
            self._mark(call, "broadcast", name)
            return _Value("frame", "broadcast")
        if name in _SHUFFLES and not any(one.name == "broadcast" for one in (data, *arguments)):
            self._mark(call, "shuffle", name)
        if name in ("cache", "persist"):
            self._mark(call, "cache", name)
        if name == "withColumn" and self._loops:
            self._mark(call, "with-column-loop", name)
        if name in _TAKE_COLUMNS:
            for inner in (one for one in call.args if isinstance(one, ast.Call) and isinstance(one.func, ast.Name)):
                callee = self._value(inner.func)
                if self._called(callee, []).kind == "unknown" and ast.unparse(inner.func) not in vars(builtins):
                    self._mark(inner, "possible-udf", ast.unparse(inner.func))
        if name in _LEAVE_SPARK and data.name != "grouped":
            return _Value("plain")
        bounded = name == "limit" or (name == "agg" and data.name != "grouped") or (data.bounded and name not in _GROW)
        bounded &= name == "limit" or not any(one.name in _UNBOUNDED for one in arguments)
        role = "grouped" if name in ("groupBy", "groupby", "rollup", "cube", "pivot") and data.kind == "frame" else ""
        return _Value("frame" if name == "toDF" else data.kind, role, bounded)
