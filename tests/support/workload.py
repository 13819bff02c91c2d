"""Studies of job logs."""
import json

from support.program import daybook


def study(log, *flags, **options):
    return json.loads(daybook("workload", log, "--json", *flags, **options).stdout)


def swf_records(text):
    return [[float(word) for word in line.split()] for line in text.splitlines() if line[0] != ";"]


def assert_survives_swf(log, folder):
    """Returns the conversion's result. What a log says twice, SWF says once, so checks differ."""
    converted = daybook("convert", log, "--to", "swf")
    (folder / "converted.swf").write_text(converted.stdout)
    before, after = study(log), study(folder / "converted.swf")
    for key in set(before) - {"log", "checks", "sparse_ends"}:
        assert after[key] == before[key], key
    for key in ("without_memory", "without_memory_request", "negative_wait", "past_limit"):
        assert after["checks"][key] == before["checks"][key], key
    return converted
