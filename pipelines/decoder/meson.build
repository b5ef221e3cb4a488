project('example-decoder', 'cpp', default_options: ['cpp_std=c++17'])

shared_module('example-decoder', 'decoder.cpp', dependencies: dependency('gst-npu-network-1.0'))
