"""The project, built another way in a folder that lasts from one run to the next."""

import json
import re
import shutil
from pathlib import Path

from workshop import CACHE, JOBS, SETUP_ARGUMENTS, SOURCE, run


def machine_file(name, text):
    """Keeps its date while its text stays, or Meson would start again."""
    path = CACHE / f"{name}.ini"
    if not path.exists() or path.read_text() != text:
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return path


def with_ccache(compiler):
    """A machine file's section for a compiler that is given in Meson's syntax."""
    wrapper = "'ccache', " if shutil.which("ccache") else ""
    return f"[binaries]\ncpp = [{wrapper}{compiler}]\n"


class Build:
    def __init__(self, name, *options):
        # Beside build/, so that the compilers' command lines agree and ccache serves both.
        self.folder = SOURCE / f"build-rig-{name}"
        options = (*SETUP_ARGUMENTS, *options)
        files = [option.read_text() for option in options if isinstance(option, Path)]
        stamp, recipe = self.folder / "recipe.txt", repr((options, files))
        if not stamp.exists() or stamp.read_text() != recipe:
            shutil.rmtree(self.folder, ignore_errors=True)
            run("meson", "setup", *options, self.folder, SOURCE)
            stamp.write_text(recipe)
        self.make("build.ninja")

    def make(self, *targets):
        run("ninja", "-C", self.folder, "-k0", f"-j{JOBS}", "--quiet", *targets)

    def introspect(self, topic):
        return json.loads((self.folder / f"meson-info/intro-{topic}.json").read_text())

    def outputs(self, wanted):
        """Builds the targets for whose description `wanted` is true."""
        targets = filter(wanted, self.introspect("targets"))
        paths = [Path(name) for target in targets for name in target["filename"]]
        self.make(*(path.relative_to(self.folder) for path in paths))
        return paths

    def command(self):
        """Builds gst-npu, with the backends that the build has."""
        self.outputs(lambda target: target["name"].endswith("-backend") and target["installed"])
        return self.outputs(lambda target: target["name"] == "gst-npu")[0]

    def plugin_environment(self):
        """Builds the plugin, with the one backend that needs no runtime."""
        self.outputs(lambda target: target["name"] in ("gstnpu", "replay-backend"))
        self.outputs(lambda target: target["name"].endswith("-board"))
        return {
            "GST_PLUGIN_PATH": self.folder / "gst",
            "GST_REGISTRY": self.folder / "registry.bin",
        }

    def run_tests(self, suite, launcher=(), env=None):
        """Builds and runs a suite's GoogleTest programs, and returns all that they printed."""
        tests = [test for test in self.introspect("tests") if f"gst-npu:{suite}" in test["suite"]]
        assert tests
        needed = {target for test in tests for target in test["depends"]}
        self.outputs(lambda target: target["id"] in needed)
        printed, failures = "", []
        for test in tests:
            program = self.folder / "tests" / suite / f"test-{test['name']}"
            settings = test["env"] | (env or {})
            # The test's stand-ins, and the release's libraries.
            paths = [given.get("LD_LIBRARY_PATH") for given in (test["env"], env or {})]
            settings["LD_LIBRARY_PATH"] = ":".join(map(str, filter(None, paths)))
            output = run("timeout", 1800, *launcher, program, env=settings, check=False)
            printed += output
            if not re.search(r"^\[  PASSED  \]", output, re.M) or "[  FAILED  ]" in output:
                failures.append(re.sub(r"(?m)^\[ RUN .*\n\[       OK .*\n", "", output)[-8000:])
        assert not failures, "\n".join(failures)
        print(suite, tally(printed))
        return printed


def tally(printed):
    passed = len(re.findall(r"^\[       OK \]", printed, re.M))
    skipped = re.findall(r"^\[  SKIPPED \] (\S+) \(", printed, re.M)
    return f"{passed} cases passed; skipped: {', '.join(skipped) or 'none'}"
