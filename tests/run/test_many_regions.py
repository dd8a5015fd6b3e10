"""Past a few dozen names, takt finds them through an index."""

import json


def test_each_spelling_finds_its_function_among_many(takt, build, tmp_path):
    spellings = ["f{}", "outer::f{}", "outer::f{}<int>", "long outer::f{}<int> (int)"]
    count = 120
    source = tmp_path / "many.cpp"
    source.write_text(
        "volatile long sum; namespace outer {"
        + "".join(f"template <class T> long f{i}(T n) {{ return sum = n; }}" for i in range(count))
        + "} int main() {"
        + "".join(f"for (int n = 0; n <= {i}; n++) outer::f{i}(n);" for i in range(count))
        + "}"
    )
    regions = [{"symbol": spellings[i % 4].format(i), "description": str(i)} for i in range(count)]
    manifest = tmp_path / "many.json"
    manifest.write_text(json.dumps({"regions": regions}))
    flags = ["--engine=count", "--regions", manifest]
    rows = takt.estimate(build(source, "-O0"), flags=flags, by="region")["rows"]
    assert {int(row["name"]): row["entries"] for row in rows} == {i: i + 1 for i in range(count)}
