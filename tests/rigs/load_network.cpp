// Usage: load-network MODEL

#include <iostream>

#include "npu/network.h"

int main(int argc, char** argv) {
    try {
        const npu::Network network(argc > 1 ? argv[1] : "");
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
