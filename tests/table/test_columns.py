"""Awkward columns are typed, set aside or refused alike by every method."""

import numpy as np
import pandas as pd
import pytest
from awkward import EDGES, base, every_method, noted, thirds

import causal_nb as cnb
from causal_nb import DataError
from causal_nb.table import Table, read_table

ROWS = np.arange(2000)
DAYS = pd.date_range("2020-01-01", periods=2000)
USELESS = {
    "constant": (1.5, "constant"),
    "one label": (np.where(ROWS % 2, "x", None), "constant"),
    "empty": (np.nan, "empty"),
    "blank": (" ", "empty"),
    "text ID": ([f"P{row}" for row in ROWS], "ID"),
    "running number": (ROWS + 1001, "row number"),
    "shuffled number": (ROWS * 7 % 2000, "row number"),
    "dates": (DAYS, "dates"),
    "zoned dates": (DAYS.tz_localize("UTC"), "dates"),
    "a few dates as text": (DAYS[ROWS % 3].strftime("%d.%m.%Y"), "dates"),
    "copy": (base().a, "copy of 'a'"),
    "other units": (32 - 1.8 * base().a, "copy of 'a'"),
    "near copy": (base().a + 1e-9 * np.sin(ROWS), "copy of 'a'"),
    "copy with gaps": (base().a.mask(ROWS % 9 == 0), "copy of 'a'"),
    "sum": (base().a + 2 * base().d, "of 'a', 'd'"),
}


@every_method
@pytest.mark.parametrize("case", USELESS)
def test_a_useless_column_is_set_aside(learn, case):
    cells, why = USELESS[case]
    result = learn(base().assign(Extra=cells))
    assert result.graph == learn(base()).graph
    assert result.graph.edges == EDGES
    assert noted(result, "'Extra'", why)


def test_relations_are_found_among_gaps_and_in_wide_tables():
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.normal(size=(40, 200))).assign(twin=lambda table: 3 * table[150])
    assert list(read_table(wide).set_aside) == ["twin"]
    assert list(read_table(wide.mask(rng.random(wide.shape) < 0.05)).set_aside) in (["twin"], ["150"])
    sums = base().eval("A = b + c").eval("B = A + d")
    assert list(read_table(sums.mask(rng.random(sums.shape) < 0.05)).set_aside) in (["A", "B"], ["B", "A"])


def test_real_variables_are_not_set_aside():
    table = base(100).assign(year=np.arange(1921, 2021), sorted=np.sort(base(100).a), squares=np.arange(100) ** 2)
    table = table.assign(close=table.a + 1e-4 * np.sin(np.arange(100)))
    assert not read_table(table).set_aside
    assert not read_table(base().rank()).set_aside
    assert not read_table(np.random.default_rng(0).normal(size=(8, 200))).set_aside
    outlier = base()
    outlier.loc[0, ["a", "b"]] = 1e12
    assert not read_table(outlier).set_aside
    assert not read_table(cnb.datasets.network("asia").sample(500)).set_aside


def test_a_relabelled_category_is_kept_and_named():
    table = read_table(thirds().assign(e=thirds().a.map({0: "z", 1: "x", 2: "y"})))
    assert not table.set_aside
    assert noted(table, "'a' and 'e' determine each other")


@every_method
@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (base().head(0), {}, "0 rows"),
        (base().head(3), {}, "3 rows"),
        (pd.DataFrame(), {}, "0 rows"),
        (base()[["a"]], {}, "Only 'a' can be used"),
        (base()[["a"]].assign(b=1), {}, "'b': it is constant"),
        (base()[["a", "b", "a"]], {}, "More than one column is named 'a'"),
        (base().assign(b=base().b.mask(ROWS == 17, -np.inf)), {}, "'b' holds infinity in row 17"),
        (base().assign(b=base().b.astype(object).mask(ROWS == 17, "oops")), {}, "'b' .* row 17 has 'oops'"),
        (base().assign(b=np.where(ROWS == 17, "oops", ROWS % 2)), {}, "'b' .* row 17 has 'oops'"),
        (base().assign(b=[f"{row} {'kg' if row % 2 else 'lb'}" for row in ROWS]), {}, "'b' .* row 0 has '0 lb'"),
        (base().assign(b=[[row] for row in ROWS]), {}, "'b' holds lists"),
        (base().assign(b=base().b * 1j), {}, "'b' holds complex"),
        (base(), {"categorical": ["aa"]}, "no column named 'aa'"),
        (base(), {"categorical": "a", "continuous": "a"}, "both categorical and continuous"),
        (base(), {"categorical": "a"}, "'a' has 2000 categories"),
        (np.zeros((9, 2, 2)), {}, "2-D array"),
        ({"a": [1, 2], "b": [1]}, {}, "equally long"),
        (None, {}, "not a table"),
        ("absent.csv", {}, "does not exist"),
    ],
)
def test_a_refusal_names_its_cause(learn, table, options, message):
    with pytest.raises(DataError, match=message):
        learn(table, **options)


@every_method
def test_an_array_and_a_dict(learn):
    assert learn(base().to_numpy()).graph.edges == [("x0", "x2"), ("x1", "x2"), ("x2", "x3")]
    assert learn(base().to_dict("list")).graph.edges == EDGES


@every_method
def test_the_spelling_of_a_category_changes_nothing(learn):
    codes = thirds().assign(b=thirds().b // 2)
    words = codes.map(["low", "mid", "high"].__getitem__)
    spellings = [
        words,
        words.astype(object),
        words.astype(pd.CategoricalDtype(["unused", "mid", "low", "high"])),
        codes.assign(b=codes.b == 1),
        codes - 1,
        codes.map([0, 5, 1_000_000_000].__getitem__),
        *(codes.astype(dtype) for dtype in ("uint8", "Int64", "float16", float, str)),
    ]
    in_order, as_labels = learn(codes), learn(words)
    for table in spellings:
        result = learn(table)
        expected = in_order if result.table["a"].ordered else as_labels
        assert result.graph == expected.graph and set(EDGES) <= set(result.graph.edges)  # a cut c screens off less
        np.testing.assert_allclose(result.trace.tests.p_value, expected.trace.tests.p_value, rtol=1e-6, atol=1e-300)


@pytest.mark.parametrize("recode", [lambda x: x, lambda x: x / 2 + 0.5, lambda x: (x - x.mean()) / x.std()])
def test_kinds_do_not_depend_on_units(recode):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"n{count}": rng.integers(count, size=600) for count in (3, 12, 13, 31)})
    table["mostly 0"] = rng.exponential(size=600) * (np.arange(600) < 8)
    read = read_table(recode(table))
    assert list(read.describe().kind) == ["categorical"] * 2 + ["continuous"] * 3
    assert read["n12"].ordered and np.array_equal(read["n12"].values, table.n12) and not read.notes
    read = read_table(recode(table), categorical="n3", continuous="n12", ordinal="n13")
    assert not read["n3"].ordered and not read["n12"].categorical and read["n13"].ordered


def test_words_are_ordered_only_as_the_user_says():
    scale = ["low", "mid", "high"]
    words = thirds().map(scale.__getitem__)
    for table, options in (words, {"ordinal": {"a": scale}}), (words.astype(pd.CategoricalDtype(scale, True)), {}):
        column = read_table(table, **options)["a"]
        assert column.ordered and column.levels == tuple(scale) and np.array_equal(column.values, thirds().a)
    assert not read_table(words)["a"].ordered and not read_table(words.astype("category"))["a"].ordered
    with pytest.raises(DataError, match="order cannot be guessed"):
        read_table(words, ordinal="a")
    with pytest.raises(DataError, match="'high', which its order lacks"):
        read_table(words, ordinal={"a": scale[:2]})


def test_a_declared_level_is_a_level():
    regions = np.resize(["NA", "EU", "?"], 2000)
    assert read_table(base().assign(b=pd.Categorical(regions)))["b"].levels == ("?", "EU", "NA")


def test_a_label_of_one_row_is_a_gap_unless_such_labels_are_many():
    sexes = np.where(ROWS == 7, "Male<br>", np.where(ROWS % 2, "Male", "Female"))
    table = read_table(base().assign(b=sexes))
    assert table["b"].levels == ("Female", "Male") and np.flatnonzero(~table["b"].present).tolist() == [7]
    assert noted(table, "'b'", "row 7")
    assert read_table(base().assign(b=sexes), categorical="b")["b"].complete
    assert read_table(base().assign(b=sexes).head(20))["b"].complete


def test_an_id_is_never_a_quantity():
    table = read_table(base().assign(firm_id=ROWS // 5, siteID=ROWS % 4, acid=ROWS % 50))
    assert list(table.set_aside) == ["firm_id"] and not table["acid"].categorical
    assert table["siteID"].categorical and not table["siteID"].ordered


def test_a_skipped_question_is_found_but_chance_gaps_are_not():
    smoker = np.where(ROWS % 3, "no", "yes")
    table = read_table(base().assign(smoker=smoker, a=base().a.mask((smoker == "no") | (ROWS == 3))))
    assert table.skips == {"a": ("smoker", (0,))} and noted(table, "'smoker', 'no'", "blank in 'a'")
    assert not read_table(thirds().mask(base().sample(frac=1, random_state=0).to_numpy() < 0.6)).skips


@every_method
def test_spaces_and_spellings_of_yes_are_one_label(learn):
    yes, no = (np.array(words)[ROWS % 4] for words in (["Yes", "yes", "TRUE", " Yes "], ["No", "no ", "false", "NO"]))
    result = learn(base().assign(b=np.where(base().b > 0.5, yes, no)))
    assert len(result.columns.levels["b"]) == 2
    assert result.graph.adjacent("b", "c")


def test_a_rare_lookalike_label_is_pointed_out():
    table = base().assign(b=np.where(ROWS == 5, "West.", np.where(ROWS % 2, "West", "East")))
    assert noted(read_table(table), "a rare label (row 5) looks like 'West'")


def test_labels_that_look_like_numbers_stay_labels():
    for labels in (["0", "1", "2", "3+"], ["5 mg", "10 mg"], ["<5", "5-12", "12+"], ["+", "-"]):
        assert set(read_table(base().assign(b=np.resize(labels, 2000)))["b"].levels) == set(labels)


def test_describe_lists_every_column_in_its_original_order():
    table = read_table(base()[["d", "c", "b"]].assign(z=1, a=np.resize(["y", "x", None, "?"], 2000)), ignore="c")
    described = table.describe()
    assert list(described.index) == ["d", "c", "b", "z", "a"]
    assert list(described.kind) == ["continuous", "set aside", "continuous", "set aside", "categorical"]
    assert (described.levels["a"], described.missing["a"], described.note["z"]) == (("x", "y"), 1000, "it is constant")
    assert Table(table.columns, table.notes, table.set_aside).describe().sort_index().equals(described.sort_index())


def test_reading_only_some_columns():
    table = base().assign(twin=base().a, broken=np.inf, row=ROWS, flat=0)
    assert read_table(table, only=["a", "twin", "row"], keep_redundant=True).names == ["a", "row", "twin"]
    assert read_table(read_table(base()), only=["b"]).names == ["b"]
    with pytest.raises(DataError, match="'flat': it is constant"):
        read_table(table, only=["a", "b", "flat"])
