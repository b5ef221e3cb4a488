import json

import pytest

import report

BANNER = "[==========] Running tests.\n"
PASSED = "[ RUN      ] A.Passes\nno newline[       OK ] A.Passes (0 ms)\n"
FAILED = "[ RUN      ] A.Fails/0\na.cpp:1: Failure\n[  FAILED  ] A.Fails/0, where x = 1 (3 ms)\n"
SKIPPED = "[ RUN      ] A.Skips\na.cpp:2: Skipped\nno font\n[  SKIPPED ] A.Skips (0 ms)\n"
CRASHED = "[ RUN      ] A.Crashes\n"
RECAP = "[==========] 3 tests ran. (3 ms total)\n[  SKIPPED ] A.Skips\n[  FAILED  ] A.Fails/0\n"


@pytest.fixture
def run_report(tmp_path, capsys):
    def run(name, content):
        if content is not None:
            (tmp_path / name).write_text(content)
        status = report.main([str(tmp_path / name)])
        return status, capsys.readouterr().out.splitlines()

    return run


def meson_log(result, stdout):
    return json.dumps({"name": "p:unit / a", "result": result, "returncode": 1, "stdout": stdout})


@pytest.mark.parametrize(
    ("result", "stdout", "counts"),
    [
        ("OK", BANNER + PASSED + SKIPPED, (1, 0, 1)),
        ("FAIL", BANNER + PASSED + FAILED + SKIPPED + RECAP, (1, 1, 1)),
        ("FAIL", BANNER + PASSED + CRASHED, (1, 1, 0)),
        ("TIMEOUT", BANNER + CRASHED, (0, 1, 0)),
        ("OK", BANNER + CRASHED, (0, 1, 0)),
        ("FAIL", BANNER + PASSED, (1, 1, 0)),
        ("FAIL", "", (0, 1, 0)),
        ("OK", "not GoogleTest", (1, 0, 0)),
        ("SKIP", "no device", (0, 0, 1)),
    ],
    ids="clean failure crash hang early-exit leak no-start plain plain-skip".split(),
)
def test_counts_the_cases_of_a_program(run_report, result, stdout, counts):
    status, lines = run_report("meson.json", meson_log(result, stdout))
    assert lines[-1] == "{} passed, {} failed, {} skipped".format(*counts)
    assert status == counts[1]


def test_names_skips_with_their_reason_and_the_case_that_crashed(run_report):
    _, lines = run_report("meson.json", meson_log("FAIL", BANNER + SKIPPED + CRASHED))
    assert lines[1:-1] == [
        "Skipped: no font",
        "    meson: a A.Skips",
        "Failed: meson: a A.Crashes (crashed or timed out)",
    ]


def test_counts_pytest_errors_as_failures(run_report):
    endings = ["", "<failure/>", "<error/>", '<skipped message="no data"/>']
    cases = "".join(f'<testcase classname="m" name="t">{end}</testcase>' for end in endings)
    status, lines = run_report("suite.xml", f"<testsuite>{cases}</testsuite>")
    assert (status, lines[-1]) == (1, "1 passed, 2 failed, 1 skipped")
    assert "Skipped: no data" in lines


@pytest.mark.parametrize("name", ["meson.json", "suite.xml"])
@pytest.mark.parametrize("content", [None, "<{"])
def test_a_runner_that_died_is_a_failure(run_report, name, content):
    status, lines = run_report(name, content)
    assert (status, lines[-1]) == (1, "0 passed, 1 failed, 0 skipped")


def test_running_nothing_is_no_success(run_report):
    status, lines = run_report("meson.json", meson_log("OK", BANNER))
    assert (status, lines[-1]) == (1, "0 passed, 0 failed, 0 skipped")
