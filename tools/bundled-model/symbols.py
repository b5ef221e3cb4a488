"""Module grids from real encoders: ZXing-C++ for QR codes and barcodes, OpenCV for ArUco."""

import functools
import string

import cv2
import numpy as np
import zxingcpp

from common import Array, Random, between, pick

SYMBOLS_PER_KIND = 200
QR_VERSIONS = (1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 10)
# Name, alphabet, shortest and longest payload. EAN-13 is repeated: most products carry it.
SYMBOLOGIES = (
    *[("EAN13", string.digits, 12, 12)] * 3,
    ("EAN8", string.digits, 7, 7),
    ("UPCA", string.digits, 11, 11),
    ("Code128", string.ascii_letters + string.digits, 4, 14),
    ("Code128", string.digits, 8, 22),
    ("Code39", string.ascii_uppercase + string.digits, 4, 10),
    ("ITF", string.digits, 8, 14),
)
ARUCO_DICTIONARIES = (
    cv2.aruco.DICT_4X4_50,
    cv2.aruco.DICT_4X4_1000,
    cv2.aruco.DICT_5X5_1000,
    cv2.aruco.DICT_6X6_250,
    cv2.aruco.DICT_6X6_1000,
    cv2.aruco.DICT_7X7_1000,
    cv2.aruco.DICT_ARUCO_ORIGINAL,
)


def encode(symbology: str, payload: str, **options: int) -> Array:
    """The symbol's modules, without a quiet zone; 1 is dark."""
    symbol = zxingcpp.create_barcode(
        payload, zxingcpp.barcode_format_from_str(symbology), **options
    )
    picture = zxingcpp.write_barcode_to_image(symbol, add_quiet_zones=False)
    return np.asarray(np.array(picture) == 0, np.uint8)


def random_payloads(rng: Random, alphabet: str, shortest: int, longest: int) -> list[str]:
    return [
        "".join(rng.choice(list(alphabet), between(rng, shortest, longest)))
        for _ in range(SYMBOLS_PER_KIND)
    ]


@functools.cache
def qr_stock(seed: int, version: int) -> list[Array]:
    rng = np.random.default_rng([seed, version, 17 + 4 * version])
    payloads = random_payloads(rng, string.ascii_letters + "/.:", 3 * version, 15 * version)
    return [encode("QRCode", payload, version=version) for payload in payloads]


@functools.cache
def barcode_stock(seed: int, symbology: int) -> list[Array]:
    name, alphabet, shortest, longest = SYMBOLOGIES[symbology]
    rng = np.random.default_rng([seed, symbology, longest])
    payloads = random_payloads(rng, alphabet, shortest, longest)
    return [np.trim_zeros(encode(name, payload)[0]) for payload in payloads]


def qr_modules(rng: Random, seed: int) -> Array:
    return pick(rng, qr_stock(seed, pick(rng, QR_VERSIONS)))


def barcode_modules(rng: Random, seed: int) -> Array:
    return pick(rng, barcode_stock(seed, int(rng.integers(len(SYMBOLOGIES)))))


def aruco_modules(rng: Random) -> Array:
    dictionary = cv2.aruco.getPredefinedDictionary(pick(rng, ARUCO_DICTIONARIES))
    marker_id = int(rng.integers(len(dictionary.bytesList)))
    marker = cv2.aruco.generateImageMarker(dictionary, marker_id, dictionary.markerSize + 2)
    return np.asarray(marker == 0, np.uint8)
