// Prints what the drivers hold, and what they have been asked to do.

#include <iostream>

#include "drivers/drivers.h"

int main() {
    std::cout << stand_in::report();
}
