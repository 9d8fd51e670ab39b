import io
import struct
import subprocess
import sys
import zlib
from importlib.resources import files

import numpy as np
import pydicom
import pytest
from PIL import Image

import dermapp
from dermapp import images
from dermapp.errors import UnreadableImage
from dermapp.research.forms import LOSSLESS, LOSSY, dicom, encapsulated, saved, sideways


@pytest.fixture(scope="module")
def original(melanoma):
    return dermapp.analyze(melanoma)


@pytest.mark.parametrize("form", LOSSLESS)
def test_a_lossless_file_gives_the_same_pixels(original, form):
    pixels = original.picture.pixels
    np.testing.assert_array_equal(images.load(LOSSLESS[form](Image.fromarray(pixels))).pixels, pixels)


@pytest.mark.parametrize("form", ["Display P3", "Adobe RGB"])
def test_a_wide_gamut_file_would_be_wrong_without_its_profile(original, form):
    stored = Image.open(io.BytesIO(LOSSY[form](Image.fromarray(original.picture.pixels))))
    assert np.abs(np.asarray(stored, int) - original.picture.pixels).mean() > 2


@pytest.mark.parametrize("form", LOSSLESS | LOSSY)
def test_the_same_picture_gives_the_same_result(original, form, tmp_path):
    path = tmp_path / "misnamed.GIF"
    path.write_bytes((LOSSLESS | LOSSY)[form](Image.fromarray(original.picture.pixels)))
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


@pytest.mark.parametrize(("height", "cause"), [(14000, "truncated"), (14001, "210 megapixels")])
def test_the_pixel_limit_is_exact_and_comes_without_a_librarys_warning(tmp_path, height, cause):
    path = tmp_path / "large.png"
    path.write_bytes(png_header(15000, height))
    done = subprocess.run([sys.executable, "-m", "dermapp", "analyze", path], capture_output=True, text=True)
    assert cause in done.stdout
    assert "DecompressionBomb" not in done.stderr


def test_a_programs_own_use_of_pillow_keeps_that_limit():
    with pytest.raises(Image.DecompressionBombError):
        Image.open(io.BytesIO(png_header(15000, 14001)))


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


def test_a_tiff_in_cielab_keeps_its_colours(drawn):
    pixels = images.load(saved(Image.fromarray(drawn[0]).convert("LAB"), "TIFF")).pixels
    assert np.abs(pixels.astype(int) - drawn[0]).mean() < 1


def test_dicom_spacing_gives_the_scale():
    assert images.load(dicom(NOISE, PixelSpacing=[0.02, 0.02])).mm_per_pixel == 0.02
    assert images.load(dicom(NOISE, PixelSpacing=[0.02, 0.04])).mm_per_pixel is None


def test_the_size_is_the_upright_originals():
    picture = images.load(sideways(NOISE.resize((2400, 1800)), "JPEG"))
    assert (picture.size, picture.pixels.shape, picture.shrink) == ((2400, 1800), (450, 600, 3), 4)


@pytest.mark.parametrize("name", ["ISIC_0163463.dcm", "ISIC_0097997.jpg"])
def test_files_from_clinics_are_analysed(data, name):
    assert dermapp.analyze(data / "uploads" / name).status == "ok"


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF", "HEIF"])
def test_a_part_is_cut_from_the_upright_image(drawn, form):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(images.fit(drawn[0], 1800))).save(file, form, exif=exif.tobytes())
    part = images.load_part(file.getvalue(), np.array([[0.5, 0.2], [0.8, 0.6]]), 180)
    assert np.abs(part.astype(int) - drawn[0][90:270, 300:480]).mean() < 3
