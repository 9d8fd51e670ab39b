"""One picture as the files that clinics have, and what each does to the verdict."""

import io
import struct
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageCms
from pydicom import dcmread, encaps, uid
from pydicom.dataset import Dataset, FileMetaDataset

from dermapp import analysis, images
from dermapp.research.journal import Row

#: Each profile's red, green and blue in XYZ.
_PRIMARIES = {
    "Display P3": ((0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)),
    "Adobe RGB": ((0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)),
}


def saved(image: Image.Image, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def sideways(image: Image.Image, kind: str, **options: Any) -> bytes:
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.rotate(90, expand=True), kind, exif=exif, **options)


def _sixteen_bit(image: Image.Image, suffix: str) -> bytes:
    return cv2.imencode(suffix, np.asarray(image)[..., ::-1].astype(np.uint16) * 257)[1].tobytes()


def _written(dataset: Dataset) -> bytes:
    buffer = io.BytesIO()
    dataset.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()


def dicom(image: Image.Image, colour: str = "RGB", syntax: str | None = None, frames: int = 1, **tags: Any) -> bytes:
    array = np.asarray(image.convert("YCbCr") if colour == "YBR_FULL" else image)
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID = uid.DermoscopicPhotographyImageStorage
    dataset.set_pixel_data(np.stack([array] * frames) if frames > 1 else array, colour, 8)
    for keyword, value in tags.items():
        setattr(dataset, keyword, value)
    if syntax:
        dataset.compress(syntax)
    return _written(dataset)


def encapsulated(image: Image.Image, syntax: str, colour: str, kind: str, **options: Any) -> bytes:
    """A DICOM file around a frame that Pillow compressed."""
    dataset = dcmread(io.BytesIO(dicom(image)))
    dataset.file_meta.TransferSyntaxUID, dataset.PhotometricInterpretation = uid.UID(syntax), colour
    dataset.PixelData = encaps.encapsulate([saved(image, kind, **options)])
    return _written(dataset)


def _wide_gamut(image: Image.Image, name: str) -> bytes:
    """The same colours, in a file whose profile has other primaries."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    profile = bytearray(srgb.tobytes())
    for tag, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), _PRIMARIES[name], strict=True):
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in xyz))
    converted = ImageCms.profileToProfile(image, srgb, io.BytesIO(profile))
    assert converted
    return saved(converted, "PNG", icc_profile=bytes(profile))


def _enlarged(image: Image.Image, width: int) -> bytes:
    size = width, round(width * image.height / image.width)
    return saved(image.resize(size, Image.Resampling.BICUBIC), "JPEG", quality=92)


_Forms = dict[str, Callable[[Image.Image], bytes]]

#: These read back as the very same pixels.
LOSSLESS: _Forms = {
    "PNG": partial(saved, kind="PNG"),
    "TIFF": partial(saved, kind="TIFF", compression="tiff_lzw"),
    "BMP": partial(saved, kind="BMP"),
    "Sideways TIFF": partial(sideways, kind="TIFF"),
    "RGBA": lambda image: saved(image.convert("RGBA"), "PNG"),
    "16-bit PNG": partial(_sixteen_bit, suffix=".png"),
    "16-bit TIFF": partial(_sixteen_bit, suffix=".tiff"),
    "DICOM in RGB": dicom,
    "DICOM in RLE": partial(dicom, syntax=uid.RLELossless),
    "DICOM in JPEG-LS": partial(dicom, syntax=uid.JPEGLSLossless, PlanarConfiguration=0),
    "DICOM in JPEG 2000": lambda image: encapsulated(image, uid.JPEG2000Lossless, "RGB", "JPEG2000", no_jp2=True),
}
LOSSY: _Forms = {
    "Sideways JPEG": partial(sideways, kind="JPEG", quality=95),
    "CMYK JPEG": lambda image: saved(image.convert("CMYK"), "JPEG", quality=95),
    "WebP": partial(saved, kind="WEBP", quality=95),
    "HEIC": partial(saved, kind="HEIF", quality=90),
    **{name: partial(_wide_gamut, name=name) for name in _PRIMARIES},
    "DICOM in YBR": partial(dicom, colour="YBR_FULL"),
    "DICOM in JPEG": lambda image: encapsulated(image, uid.JPEGBaseline8Bit, "YBR_FULL_422", "JPEG", quality=95),
    "12 megapixels": partial(_enlarged, width=4000),
    "48 megapixels": partial(_enlarged, width=8000),
}


def forms(job: Row) -> list[Row]:
    """The verdict on each lossy form of an image. `ph2.csv` has the verdict on the image itself."""
    image, rows = Image.fromarray(images.load(job["path"], side=4096).pixels), []
    for name, encode in LOSSY.items():
        result = analysis.analyze(encode(image))
        row: Row = {"form": name, "status": result.status}
        if verdict := result.verdict:
            row |= {"flagged": int(verdict.flagged), "melanoma": verdict.probabilities["melanoma"]}
        rows.append(row)
    return rows
