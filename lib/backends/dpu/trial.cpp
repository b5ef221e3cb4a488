#include "backends/dpu/trial.h"

#include <csignal>
#include <cstdio>
#include <optional>

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/dpu/helper_process.h"
#include "backends/dpu/turns.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"

namespace npu::dpu {

namespace {

/// Ample for programming the FPGA, and longer than the runtimes' own time-outs.
constexpr unsigned kPatienceSeconds = 60;
constexpr char kNoAnswer[] = "it gave no answer in ";
constexpr char kStepMark[] = "gst-npu trial step ";
constexpr char kLockMark[] = "gst-npu trial lock ";
constexpr char kAnswerMark[] = "gst-npu trial answer ";
constexpr char kRefusalMark[] = "gst-npu trial refusal ";

std::string folder_of_module() {
    Dl_info self{};
    dladdr(kStepMark, &self);
    return folder_of(self.dli_fname);
}

/// The text of a fatal line of glog, such as "F1225 21:04:53.950685 108 file.cpp:32] text", or
/// of any line of DNNDK.
std::optional<std::string_view> complaint_in(std::string_view line) {
    const bool is_fatal = line.size() > 1 && line[0] == 'F' && g_ascii_isdigit(line[1]);
    const size_t prefix_end = line.find("] ");
    if ((is_fatal || starts_with(line, "[DNNDK")) && prefix_end != line.npos)
        return trim(line.substr(prefix_end + 2));
    return std::nullopt;
}

std::string ending_of(std::optional<int> status) {
    if (!status || (WIFSIGNALED(*status) && WTERMSIG(*status) == SIGALRM))
        return concat(kNoAnswer, kPatienceSeconds, " seconds");
    if (!WIFSIGNALED(*status))
        return concat("it exited with status ", WEXITSTATUS(*status));
    return concat("it ended with the signal \"", g_strsignal(WTERMSIG(*status)), "\"");
}

Death death_of(std::string log, std::optional<int> status) {
    Death death{Step::Starting, std::move(log), ""};
    std::optional<std::string_view> complaint;
    std::string_view last_line;
    for (const auto line : words(death.log, "\n")) {
        if (starts_with(line, kStepMark)) {
            death.step = Step(to_int(line.substr(sizeof kStepMark - 1)).value_or(0));
            complaint.reset();
            last_line = {};
        } else if (!starts_with(line, kLockMark)) {
            last_line = line;
            if (const auto text = complaint_in(line))
                complaint = text;
        }
    }
    death.cause = complaint ? std::string(*complaint) : ending_of(status);
    if (!complaint && !last_line.empty())
        death.cause += concat(" after \"", last_line, "\"");
    death.cause.erase(death.cause.find_last_not_of(". ") + 1);
    return death;
}

/// By VART's words, n2cube's and ours.
bool has_timed_out(const Death& death) {
    return death.cause.find("timeout") != std::string::npos ||
           death.cause.find(kNoAnswer) != std::string::npos;
}

void try_model(Loader load, const std::vector<std::string>& arguments, int request_count) {
    announce(Step::Reading);
    const std::unique_ptr<Model> model = load(arguments);
    announce(Step::Allocating);
    std::vector<std::unique_ptr<Request>> requests(request_count);
    for (auto& request : requests)
        request = model->create_request();
    announce(Step::Running);
    // The parent closes this when its own runs have paused.
    while (std::getchar() != EOF) {
    }
    requests[0]->run(1);
}

std::string mark_of(Step step) {
    return concat("\n", kStepMark, static_cast<int>(step), "\n");
}

std::vector<std::string> locks_in(const std::string& log) {
    std::vector<std::string> paths;
    for (const auto line : words(log, "\n")) {
        if (starts_with(line, kLockMark))
            paths.emplace_back(line.substr(sizeof kLockMark - 1));
    }
    return paths;
}

/// One helper at a time, since two would take each other for another program.
std::unique_lock<std::mutex> lock_helpers() {
    static std::mutex mutex;
    return std::unique_lock(mutex);
}

std::variant<std::string, Death>
answer_of(const std::string& helper, std::vector<std::string> arguments,
          const std::function<bool(const std::string&)>& may_go_on) {
    arguments.insert(arguments.begin(), folder_of_module() + "/" + helper);
    // The helper has an alarm of its own, which ends it even if this process is gone.
    const auto [log, status] =
        run_helper(std::move(arguments), std::chrono::seconds(kPatienceSeconds + 5), may_go_on);
    if (const size_t mark = log.rfind(kRefusalMark); mark != log.npos) {
        const std::string_view refusal =
            std::string_view(log).substr(mark + sizeof kRefusalMark - 1);
        throw Error(Error::Kind(to_int(refusal.substr(0, 1)).value_or(0)),
                    trim(refusal.substr(std::min<size_t>(refusal.size(), 1))));
    }

    // The marks decide, since an application that ignores SIGCHLD never learns the status.
    const size_t mark = log.rfind(kAnswerMark);
    if (mark == log.npos)
        return death_of(log, status);
    const size_t start = mark + sizeof kAnswerMark - 1;
    return log.substr(start, log.find('\n', start) - start);
}

} // namespace

std::variant<std::string, Death> ask_helper(const std::string& helper,
                                            std::vector<std::string> arguments) {
    const auto lock = lock_helpers();
    return answer_of(helper, std::move(arguments), {});
}

std::variant<std::vector<std::string>, Death> run_trial(const std::string& helper,
                                                        const std::string& path, int requests,
                                                        std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), concat(requests));
    const auto lock = lock_helpers();
    std::optional<HelpersTurn> turn;
    std::vector<std::string> locks;
    const auto answer = answer_of(helper, std::move(arguments), [&](const std::string& log) {
        if (log.find(mark_of(Step::Running)) != log.npos) {
            locks = locks_in(log);
            turn.emplace();
        }
        return turn.has_value();
    });
    const auto* death = std::get_if<Death>(&answer);
    if (turn && (!death || has_timed_out(*death)))
        turn->report_stuck_by(death ? path : "");
    if (death)
        return *death;
    return locks;
}

Error out_of_memory(const Death& death, const std::string& path) {
    return {Error::Kind::Runtime,
            "The DPU has room for ",
            path,
            ", but not for all of its requests: ",
            death.cause,
            ". Lower requests, or reserve more memory with the kernel option cma."};
}

void announce(Step step) {
    std::fputs(mark_of(step).c_str(), stderr);
}

void announce_lock(const std::string& path) {
    std::fprintf(stderr, "\n%s%s\n", kLockMark, path.c_str());
}

void refuse(const Error& error) {
    std::fprintf(stderr, "\n%s%d %s\n", kRefusalMark, static_cast<int>(error.kind()), error.what());
    _exit(1);
}

int trial_main(int argc, char** argv, Loader load) {
    const int count = argc > 2 ? to_int(argv[1]).value_or(0) : 0;
    if (count < 1) {
        std::fputs("gst-npu runs this program by itself, to try a model out.\n", stderr);
        return 2;
    }
    return helper_main([&] {
        try_model(load, {argv + 2, argv + argc}, count);
        return "";
    });
}

int helper_main(const std::function<std::string()>& work) {
    const rlimit no_core_dump{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_dump);
    // A service may have blocked the signal, and the helper inherits that.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::signal(SIGALRM, SIG_DFL);
    alarm(kPatienceSeconds);
    // Under XRT, n2cube complains on standard output.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::setvbuf(stdout, nullptr, _IONBF, 0);

    try {
        std::fprintf(stderr, "\n%s%s\n", kAnswerMark, work().c_str());
    } catch (const Error& error) {
        refuse(error);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
    return 0;
}

} // namespace npu::dpu
