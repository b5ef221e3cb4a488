project('vpss-stand-in', 'cpp', default_options: ['cpp_std=c++17', 'warning_level=2'])

threads = dependency('threads')
channel = static_library('channel', 'channel.cpp', dependencies: threads, pic: true)

hisilicon = static_library('hisilicon', 'hisilicon.cpp', pic: true)

# HiSilicon has one library for everything, so this also becomes part of the NNIE stand-in's.
mpi = shared_library('mpi', link_whole: [channel, hisilicon], dependencies: threads)
meson.override_dependency('hisilicon-vpss', declare_dependency(link_whole: [channel, hisilicon]))
