import io
import struct
import zlib
from importlib.resources import files

import cv2
import numpy as np
import pydicom
import pytest
from PIL import Image, ImageCms
from pydicom.dataset import Dataset, FileMetaDataset

import dermapp
from dermapp import images
from dermapp.errors import UnreadableImage


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def sideways(image, kind="JPEG"):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.rotate(90, expand=True), kind, exif=exif, **({"quality": 95} if kind == "JPEG" else {}))


def sixteen_bit(image, suffix):
    return cv2.imencode(suffix, np.asarray(image)[..., ::-1].astype(np.uint16) * 257)[1].tobytes()


def dicom(image, colour="RGB", syntax=None, frames=1, **tags):
    array = np.asarray(image.convert("YCbCr") if colour == "YBR_FULL" else image)
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.SOPClassUID = pydicom.uid.DermoscopicPhotographyImageStorage
    dataset.set_pixel_data(np.stack([array] * frames) if frames > 1 else array, colour, 8)
    dataset.update(tags)
    if syntax:
        dataset.compress(syntax)
    buffer = io.BytesIO()
    dataset.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()


def encapsulated(image, syntax, colour, kind, **options):
    dataset = pydicom.dcmread(io.BytesIO(dicom(image)))
    dataset.file_meta.TransferSyntaxUID, dataset.PhotometricInterpretation = syntax, colour
    dataset.PixelData = pydicom.encaps.encapsulate([saved(image, kind, **options)])
    buffer = io.BytesIO()
    dataset.save_as(buffer)
    return buffer.getvalue()


DISPLAY_P3 = (0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)
ADOBE_RGB = (0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)


def wide_gamut(image, primaries):
    """The same colours, in a file whose profile has other primaries."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    profile = bytearray(srgb.tobytes())
    for tag, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), primaries, strict=True):
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(value * 65536) for value in xyz))
    converted = ImageCms.profileToProfile(image, srgb, io.BytesIO(profile))
    assert np.abs(np.asarray(converted, int) - np.asarray(image)).mean() > 2
    return saved(converted, "PNG", icc_profile=bytes(profile))


FORMS = {
    "png": lambda image: saved(image, "PNG"),
    "tiff": lambda image: saved(image, "TIFF", compression="tiff_lzw"),
    "bmp": lambda image: saved(image, "BMP"),
    "webp": lambda image: saved(image, "WEBP", quality=95),
    "heic": lambda image: saved(image, "HEIF", quality=90),
    "sideways jpeg": sideways,
    "sideways tiff": lambda image: sideways(image, "TIFF"),
    "rgba": lambda image: saved(image.convert("RGBA"), "PNG"),
    "16-bit png": lambda image: sixteen_bit(image, ".png"),
    "16-bit tiff": lambda image: sixteen_bit(image, ".tiff"),
    "cmyk": lambda image: saved(image.convert("CMYK"), "JPEG", quality=95),
    "display p3": lambda image: wide_gamut(image, DISPLAY_P3),
    "adobe rgb": lambda image: wide_gamut(image, ADOBE_RGB),
    "dicom rgb": dicom,
    "dicom ybr": lambda image: dicom(image, "YBR_FULL"),
    "dicom rle": lambda image: dicom(image, syntax=pydicom.uid.RLELossless),
    "dicom jpeg-ls": lambda image: dicom(image, syntax=pydicom.uid.JPEGLSLossless, PlanarConfiguration=0),
    "dicom jpeg": lambda image: encapsulated(image, pydicom.uid.JPEGBaseline8Bit, "YBR_FULL_422", "JPEG", quality=95),
    "dicom jpeg 2000": lambda image: encapsulated(image, pydicom.uid.JPEG2000Lossless, "RGB", "JPEG2000", no_jp2=True),
    "12 megapixels": lambda image: saved(image.resize((4000, 3000), Image.Resampling.BICUBIC), "JPEG", quality=92),
    "48 megapixels": lambda image: saved(image.resize((8000, 6000), Image.Resampling.BICUBIC), "JPEG", quality=92),
}


@pytest.fixture(scope="module")
def original(melanoma):
    return dermapp.analyze(melanoma)


@pytest.mark.parametrize("form", FORMS)
def test_the_same_picture_gives_the_same_result(original, form, tmp_path):
    path = tmp_path / "misnamed.GIF"
    path.write_bytes(FORMS[form](Image.fromarray(original.picture.pixels)))
    result = dermapp.analyze(path)
    assert result.status == "ok", result.reason
    assert np.abs(result.picture.pixels.astype(int) - original.picture.pixels).mean() < 2.5
    assert result.flagged_for == original.flagged_for
    assert result.verdict.probabilities["melanoma"] == pytest.approx(
        original.verdict.probabilities["melanoma"], abs=0.03
    )


NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8))


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + struct.pack(">I", 13) + chunk + struct.pack(">I", zlib.crc32(chunk)) + b"\0\0\0\0IDAT"


BAD = {
    "empty": (b"", "is empty"),
    "text": (b"name,label\n" * 50, "is not a JPEG"),
    "cut jpeg": (saved(NOISE, "JPEG")[:-900], "truncated"),
    "cut png": (saved(NOISE, "PNG")[:-900], "truncated"),
    "cut dicom": (dicom(NOISE)[:-900], "truncated"),
    "video dicom": (encapsulated(NOISE, pydicom.uid.MPEG2MPML, "RGB", "JPEG"), "compressed as MPEG2"),
    "large": (png_header(16000, 16000), "210 megapixels"),
    "huge": (png_header(60000, 60000), "210 megapixels"),
    "bad profile": (saved(NOISE, "PNG", icc_profile=b"nonsense"), "colour profile"),
    "float array": (np.zeros((9, 9, 3)), "uint8"),
}


@pytest.mark.parametrize("name", BAD)
def test_unreadable_input_names_its_cause(name):
    source, cause = BAD[name]
    with pytest.raises(UnreadableImage, match=cause):
        images.load(source)


def test_a_file_past_the_byte_limit_is_refused(tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(images.MAX_BYTES + 1)
    with pytest.raises(UnreadableImage, match="400 MB"):
        images.load(tmp_path / "big")


@pytest.mark.parametrize(
    "content",
    [saved(NOISE, "TIFF", save_all=True, append_images=[NOISE.rotate(180)] * 2), dicom(NOISE, frames=3)],
    ids=["tiff", "dicom"],
)
def test_several_frames_say_which_was_used(content):
    picture = images.load(content)
    assert picture.notes == ("The file holds 3 frames; the first was used.",)
    np.testing.assert_array_equal(picture.pixels, NOISE)


def test_lossless_jpeg_dicom_has_the_pixels_of_its_rle_twin():
    twins = (files("pydicom") / "data" / "test_files" / f"SC_rgb_{kind}.dcm" for kind in ("jpeg_gdcm", "rle"))
    np.testing.assert_array_equal(*(images.load(twin.read_bytes()).pixels for twin in twins))


def test_dicom_spacing_gives_the_scale():
    assert images.load(dicom(NOISE, PixelSpacing=[0.02, 0.02])).mm_per_pixel == 0.02
    assert images.load(dicom(NOISE, PixelSpacing=[0.02, 0.04])).mm_per_pixel is None


def test_the_size_is_the_upright_originals():
    picture = images.load(sideways(NOISE.resize((2400, 1800))))
    assert (picture.size, picture.pixels.shape, picture.shrink) == ((2400, 1800), (450, 600, 3), 4)


@pytest.mark.parametrize("name", ["ISIC_0163463.dcm", "ISIC_0097997.jpg"])
def test_files_from_clinics_are_analysed(data, name):
    assert dermapp.analyze(data / "uploads" / name).status == "ok"
