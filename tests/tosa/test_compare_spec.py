"""The script that compares the operator records with a `tosa.xml`."""

import pytest

from scripts.compare_spec import main

XML = """<tosa>
  <version major="1" minor="{minor}"/>
  <profile_extension name="EXT-QUANTUM"/>
  <level name="8K" max_rank="7" max_scale="256"/>
  <operator>
    <name>CLZ</name>
    <arguments>
      <argument category="input" name="input1" type="tensor_t" tensor-element-type="in_t">
        <rank min="0" max="MAX_RANK"/>
      </argument>
      <argument category="output" name="output" type="tensor_t" tensor-element-type="out_t"/>
    </arguments>
    <typesupport in_t="i32_t" out_t="i32_t"><op_profile name="PRO-INT"/></typesupport>
    <typesupport>
      <op_profile name="DEDUCE-EXT"/>
      <type_set name="WIDE" values="i64_t"/>
      <type_bind type="in_t" set="WIDE"/>
      <type_bind type="out_t" same_as="in_t"/>
    </typesupport>
  </operator>
  <operator><name>TELEPORT</name><arguments/></operator>
</tosa>"""


@pytest.fixture
def compare(tmp_path, capsys):
    def lines(text, *subjects):
        (path := tmp_path / "tosa.xml").write_text(text)
        assert main([str(path)]) == 1
        return [line for line in capsys.readouterr().out.splitlines() if line.startswith(subjects)]

    return lines


def test_the_version_of_the_file_chooses_the_records(compare):
    assert compare(XML.format(minor=1), "CLZ") == []
    assert compare(XML.format(minor=0), "CLZ") == [
        "CLZ: only in the file: mode (i64 -> i64) with EXT-INT64"
    ]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ('min="0"', 'min="1"', "input1 has rank 1 to 32"),
        ('name="output"', 'name="count"', "results (count)"),
        ('"i64_t"', '"i64_t bf16_t"', "mode (bf16 -> bf16) with EXT-BF16"),
        ('name="PRO-INT"', 'name="PRO-FP"', "mode (i32 -> i32) with PRO-FP"),
        ("<rank ", "<ctc/><rank ", "constant input1"),
        ("<rank ", '<levellimit limit="MAX_KERNEL"/><rank ', "has level checks of its own"),
    ],
)
def test_each_change_to_an_operator_is_one_line(compare, old, new, line):
    changed = XML.format(minor=1).replace(old, new)
    assert compare(changed, "CLZ: only in the file") == [f"CLZ: only in the file: {line}"]


def test_operators_extensions_and_levels(compare):
    subjects = "ABS", "TELEPORT", "extensions: only in", "level 8K: only in"
    assert compare(XML.format(minor=1), *subjects) == [
        "ABS: only ours: exists",
        "TELEPORT: only in the file: exists",
        "extensions: only in the file: name EXT-QUANTUM",
        "level 8K: only in the file: MAX_RANK is 7",
    ]


def test_an_unknown_version_is_refused(compare, capsys):
    with pytest.raises(SystemExit):
        compare(XML.format(minor=9))
    assert "its version is 1.9, not one of 1.0, 1.1" in capsys.readouterr().err
