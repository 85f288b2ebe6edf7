"""A file gives the same result however it was saved, or a message that names the cause."""

import csv
import gzip
import subprocess
import sys
import zipfile
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
from awkward import base, every_method, noted

from causal_nb import DataError
from causal_nb.table import read_table

CLEAN = (base(300) * 1000).round(2).assign(größe=np.resize(["None", "a lot", "a bit", "a lot"], 300))
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
LINES = TEXT.splitlines()


def text(table=CLEAN, **how):
    return table.to_csv(**{"index": False, "lineterminator": "\n"} | how)


def with_line(number, line):
    return "\n".join([*LINES[: number - 1], line, *LINES[number - 1 :]])


SAVED = {
    "decimal commas.csv": text(sep=";", decimal=","),
    "thousands.csv": text(float_format="{:,.2f}".format),
    "thousands points.csv": text(sep=";", float_format="{:_.2f}".format).replace(".", ",").replace("_", "."),
    "currency.csv": text(float_format="${:,.2f}".format),
    "tabs.txt": text(sep="\t"),
    "spaces.txt": text(sep=" "),
    "padded.txt": text(sep="|", quoting=csv.QUOTE_NONNUMERIC).replace("|", "   ").replace('   "', '\t"'),
    "space after comma.csv": TEXT.replace(",", ", "),
    "quoted.csv": text(quoting=csv.QUOTE_ALL),
    "bom.csv": TEXT.encode("utf-8-sig"),
    "utf-16.txt": text(sep="\t").encode("utf-16"),
    "windows.csv": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "empty rows.csv": TEXT.replace("\n", "\n\n") + ",,,,\n  ",
    "title.csv": "Survey, first wave, 2024\n\n" + TEXT,
    "padded title.csv": "Survey,,,,\n# exported today\n" + TEXT,
    "margins.csv": "".join(f",{line},\n" for line in LINES),
    "trailing separator.csv": LINES[0] + "".join(f"\n{line}," for line in LINES[1:]),
    "index.csv": text(index=True),
    "r row names.txt": text(index=True, index_label=False, sep=" "),
    "totals.csv": TEXT + "1,2,3,4,Total\n",
    "bare sums.csv": TEXT + ",".join(f"{total:.2f}" for total in CLEAN.iloc[:, :4].sum()) + ",\n",
    "sums.txt": text(sep=";", decimal=",") + ";".join(f"{total:.0f}" for total in CLEAN.iloc[:, :4].sum()) + ";Alle",
    "units.csv": with_line(2, "kg,m/s,%,,"),
    "full width.csv": TEXT.translate({code: code + 0xFEE0 for code in b"0123456789."}),
    "packed.csv.xz": lambda path: CLEAN.to_csv(path, index=False),
    "indexed.parquet": CLEAN.set_index("a").to_parquet,
    "packed.csv.gz": gzip.compress(TEXT.encode()),
    "book.xlsx": lambda path: CLEAN.to_excel(path, index=False, startrow=2, startcol=1),
    "table.parquet": CLEAN.to_parquet,
}


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        if callable(content):
            content(tmp_path / name)
        else:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@every_method
@pytest.mark.parametrize("name", SAVED)
def test_the_way_of_saving_changes_nothing(learn, save, name):
    result, expected = learn(save(SAVED[name], name)), learn(CLEAN)
    assert result.graph == expected.graph
    for column in CLEAN:
        assert result.table[column].levels == expected.table[column].levels
        assert np.array_equal(result.table[column].values, expected.table[column].values)


@every_method
def test_a_file_without_a_header(learn, save):
    for table in (CLEAN, CLEAN.iloc[:, :4], CLEAN.iloc[:, :4].round().astype(int) % 3):
        result = learn(save(text(table, header=False)))
        assert (result.table.rows, result.graph.nodes[0]) == (300, "x0")
        assert noted(result, "no header")


@every_method
def test_numbers_as_names(learn, save):
    assert learn(save(text(base(300).set_axis(range(4), axis=1)))).graph.nodes == ["0", "1", "2", "3"]
    assert "3" in learn(save(text(CLEAN.rename(columns={"a": "3"})))).graph.nodes
    years = save(text(base(300).set_axis(range(2020, 2024), axis=1)))
    with pytest.raises(DataError, match=r"Line 1 \(2020, .* header=True"):
        learn(years)
    assert learn(years, header=True).table.rows == learn(years, header=False).table.rows - 1 == 300


@every_method
def test_none_is_a_label_and_the_marks_for_missing_are_counted(learn, save):
    result = learn(save(TEXT + "?,1,1,1,NA\n1,NA,1,1,?\n1,1,,1,\n"))
    assert result.columns.levels["größe"] == ("None", "a bit", "a lot")
    assert list(result.columns.missing) == [1, 1, 1, 0, 3]
    assert noted(result, "Missing cells: 6", "3 in 'größe'")


@every_method
def test_labels_that_differ_only_in_case(learn, save):
    table = CLEAN.assign(gene=np.resize(["AA", "Aa", "aa", "bb", "AA"], 300))
    path = save(text(table))
    with pytest.raises(DataError, match=r"'gene' .*'AA' and 'Aa' and 'aa'.* case_sensitive=True"):
        learn(path)
    assert learn(path, case_sensitive=True).columns.levels["gene"] == ("AA", "Aa", "aa", "bb")
    assert learn(path, case_sensitive=False).columns.levels["gene"] == ("AA", "bb")
    assert len(learn(table).columns.levels["gene"]) == 4


@pytest.mark.parametrize(("mark", "other"), [",.", ".,"])
def test_a_mark_that_could_be_decimal_or_thousands(save, mark, other):
    path = save("a;b\n" + "".join(f"1{mark}{2 * row + 234};{row % 3}\n" for row in range(50)))
    with pytest.raises(DataError, match=rf"'1[{mark}]234'.* decimal="):
        read_table(path)
    assert read_table(path, decimal=mark)["a"].values[0] == 1.234
    assert read_table(path, decimal=other)["a"].values[0] == 1234


@every_method
@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        (LINES[0], "t.csv", "0 rows"),
        (TEXT.replace("b", "a", 1), "t.csv", "More than one column is named 'a'"),
        ("Title\n\n" + with_line(250, "1,oops,1,1,None"), "t.csv", "'b' .* line 252 has 'oops'"),
        (with_line(9, "1,inf,1,1,None"), "t.csv", "'b' holds infinity in line 9"),
        (with_line(250, "1,2,3"), "t.csv", "Line 250 has 3 cells"),
        (with_line(250, "1,2,3,4,5,None"), "t.csv", "Line 250 has 6 cells"),
        (with_line(9, '1,2,3,4,"None\n1,2,3,4,"None'), "t.csv", "Line 9 has a stray or unclosed quote"),
        (with_line(250, LINES[0]), "t.csv", "Line 250 repeats the header"),
        (with_line(250, "1,2\0,3,4,None"), "t.csv", "NUL byte|not a text file"),
        (gzip.compress(TEXT.encode())[:900], "t.csv.gz", "could not be read"),
        (bytes(range(256)) * 9, "t.csv", "Save it as CSV"),
        (TEXT, "t.xlsx", "could not be read"),
        (TEXT, "t.parquet", "could not be read"),
        (TEXT, "t.xls", "Save it as CSV"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_file_is_refused(learn, save, content, name, message):
    with pytest.raises(DataError, match=message):
        learn(save(content, name))


def test_labels_of_several_words_are_not_split(save):
    table = read_table(save("home town;mood\n" + "San Jose;very good indeed\nNew York;not so good\n" * 20 + "  "))
    assert table["home town"].levels == ("New York", "San Jose")


def test_a_quote_may_be_escaped_with_a_backslash(save):
    table = read_table(save('"a" "b"\n' + '"say \\"no\\" now" 1\n"C:" 2\n' * 9))
    assert table["a"].levels == ("C:", 'say "no" now')


def test_marks_of_other_programs_are_missing(save):
    table = read_table(save(TEXT + "*,1,1,#DIV/0!,*\n1,1,1,#REF!,#VALUE!\n" * 3))
    assert list(table.describe().missing) == [3, 0, 0, 6, 6] and len(table["größe"].levels) == 3
    assert noted(table, "#DIV/0!", "'d'")
    assert read_table(CLEAN.assign(stars=np.resize(["*", "**", "***"], 300)))["stars"].complete


@pytest.mark.parametrize("minus", ["({:,.2f})", "{:.2f}-", "(${:,.2f})", "-${:.2f}"])
def test_an_accountants_minus(save, minus):
    amounts = (CLEAN.c - 1500).round(2)
    cells = [minus.format(-x) if x < 0 else "$" * ("$" in minus) + f"{x:.2f}" for x in amounts]
    table = read_table(save(text(CLEAN.assign(c=cells))))
    assert np.array_equal(table["c"].values, amounts) and noted(table, "'c'", "minus")


def test_stata_files_and_parquet_folders(tmp_path):
    table = CLEAN.rename(columns={"größe": "size"}).assign(wave=np.arange(300) // 100)
    table.astype({"size": "category"}).to_stata(tmp_path / "t.dta", write_index=False)
    table.to_parquet(tmp_path / "t.parquet", partition_cols=["wave"])
    for name in "t.dta", "t.parquet":
        found = read_table(tmp_path / name)
        assert found.describe().equals(read_table(table).describe()) and not found["size"].ordered
        assert np.array_equal(np.sort(found["a"].values), np.sort(table.a))


def test_durations_in_a_workbook(save):
    seconds = np.arange(300) ** 2 * 2 + 61

    def write(path):
        book = openpyxl.Workbook()
        for row in [("lap", "a"), *((timedelta(seconds=int(lap)), a) for lap, a in zip(seconds, CLEAN.a))]:
            book.active.append(row)
        book.save(path)

    assert np.array_equal(read_table(save(write, "t.xlsx"))["lap"].values, seconds)


@pytest.mark.parametrize("part", ["xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml"])
def test_a_workbook_with_damaged_xml_is_refused(save, tmp_path, part):
    with zipfile.ZipFile(save(CLEAN.to_excel, "t.xlsx")) as good, zipfile.ZipFile(tmp_path / "bad.xlsx", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, good.read(name)[: -200 if name == part else None])
    with pytest.raises(DataError, match="could not be read"):
        read_table(tmp_path / "bad.xlsx")


def test_a_polars_frame_needs_no_pyarrow(monkeypatch):
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame(CLEAN.to_dict("list")).cast({"größe": polars.Enum(["None", "a bit", "a lot"])})
    monkeypatch.setattr(polars.DataFrame, "to_pandas", None)
    table = read_table(frame)
    assert table["größe"].ordered and table.describe().equals(read_table(CLEAN).describe())


def test_a_refusal_carries_the_answers_that_settle_it(save):
    for content in (
        "a;b\n" + "".join(f"1,{2 * row + 234};{row % 3}\n" for row in range(50)),
        text(CLEAN.assign(gene=np.resize(["AA", "aa", "bb"], 300))),
        text(base(300).set_axis(range(2020, 2024), axis=1)),
        with_line(9, "1,oops,1,1,None"),
    ):
        with pytest.raises(DataError) as refusal:
            read_table(path := save(content))
        assert len(refusal.value.answers) > 1 and "=" not in refusal.value.problem
        assert read_table(path, **next(iter(refusal.value.answers.values()))).rows >= 50


def test_sheets(tmp_path):
    def book(*tables):
        with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
            pd.DataFrame(["About these data"]).to_excel(writer, sheet_name="Notes", index=False)
            for rows in tables:
                CLEAN.head(rows).to_excel(writer, sheet_name=f"n{rows}", index=False)
        return tmp_path / "book.xlsx"

    assert noted(read_table(book(40)), "sheet 'n40'")
    with pytest.raises(DataError, match=r"'n40', 'n50'.* sheet="):
        read_table(book(40, 50))
    assert read_table(book(40, 50), sheet="n50").rows == 50


CAPPED = """
import resource, sys
import chardet, numpy as np
import causal_nb as cnb

used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 150_000_000,) * 2)
shapes = [(5_000_001, 30), (50_000, 5001), (1_000_000, 201), (4_000_000, 40)]
for table in [np.broadcast_to(np.arange(rows, dtype="f4")[:, None], (rows, n)) for rows, n in shapes] + sys.argv[1:]:
    try:
        cnb.discover(table)
    except cnb.DataError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory the Linux way")
def test_a_table_past_the_limits_is_refused_before_memory_is_spent(save):
    long = save(gzip.compress(b"a,b,c,d\n" + b"1,2,3,4\n" * 6_000_000, 1), "long.csv.gz")
    wide = save((",".join(["0.5"] * 5001) + "\n") * 300, "wide.csv")
    said = subprocess.run([sys.executable, "-c", CAPPED, long, wide], capture_output=True, text=True, check=True).stdout
    causes = ["5,000,000 rows", "5,000 columns", "200,000,000 cells", "memory", "5,000,000 rows", "5,000 columns"]
    for cause, line in zip(causes, said.splitlines(), strict=True):
        assert cause in line
