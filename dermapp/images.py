"""Any supported file or array, decoded once to upright sRGB uint8."""

import hashlib
import io
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from dermapp.errors import UnreadableImage

#: Height × width × 3, uint8, sRGB.
Pixels = NDArray[Any]
#: Height × width, bool.
Mask = NDArray[Any]
Floats = NDArray[Any]

WORKING_SIDE = 600
MAX_BYTES = 400 * 2**20
MAX_PIXELS = 210_000_000
#: The most colours that an indexed file holds. A real image has thousands, and its middle 96 × 96 over 500.
PALETTE = 256
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "HEIF")
SUFFIXES = {f".{name}" for name in "jpg jpeg jpe jfif png tif tiff bmp webp heic heif dcm dicom".split()}  # noqa: SIM905
FORMAT_NAMES = "JPEG, PNG, TIFF, BMP, WebP, HEIC or DICOM"

pillow_heif.register_heif_opener()
# Pillow warns past this size and refuses past twice it, for the whole process.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


@dataclass(frozen=True, eq=False)
class Picture:
    """A decoded image, no longer than `WORKING_SIDE`. It keeps none of the file's identity or location tags."""

    name: str
    pixels: Pixels
    size: tuple[int, int]  # width and height of the upright original
    digest: str  # SHA-256 of the whole input
    notes: tuple[str, ...] = ()
    mm_per_pixel: float | None = None  # in the original's pixels
    few_colours: bool = False  # counted in the original, since shrinking blends new ones

    @property
    def shrink(self) -> float:
        """Original pixels to one working pixel."""
        return float(max(self.size) / max(self.pixels.shape[:2]))


Source = str | os.PathLike[str] | bytes | NDArray[Any] | Picture


def load(source: Source, name: str | None = None, side: int = WORKING_SIDE) -> Picture:
    """Read a path, a file's bytes or an RGB uint8 array. Raises `UnreadableImage` with the cause."""
    if isinstance(source, Picture):
        return source
    if isinstance(source, np.ndarray):
        return _from_array(source, name or "array", side)
    if isinstance(source, bytes):
        _check_bytes(len(source))
        return _decode(source, name or "image", side)
    return _decode(read_bytes(Path(source)), name or Path(source).name, side)


def load_part(source: Source, corners: Floats, side: int) -> Pixels:
    """Cut before it is shrunk, which keeps its detail. `corners` are the first and last (x, y), from 0 to 1."""
    if isinstance(source, Picture | np.ndarray):
        pixels = source.pixels if isinstance(source, Picture) else source
        return _shrunk(np.asarray(_cut(Image.fromarray(pixels), corners)), side)
    return _decode(source if isinstance(source, bytes) else read_bytes(Path(source)), "part", side, corners).pixels


def _cut(image: Image.Image, corners: Floats | None) -> Image.Image:
    if corners is None:
        return image
    (left, top), (right, bottom) = np.rint(corners * image.size).astype(int).tolist()
    return image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))


def read_bytes(path: Path) -> bytes:
    """A file's content, unless it is past the limit."""
    try:
        _check_bytes(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableImage(f"The file could not be opened: {str(error.strerror).lower()}.") from error


def has_image_header(path: Path) -> bool:
    """Whether a file starts as an image does, whatever its extension."""
    try:
        with path.open("rb") as file:
            return _is_dicom(file.read(132)) or bool(Image.open(file, formats=FORMATS))
    except Image.DecompressionBombError:
        return True
    except OSError:
        return False


def _is_dicom(data: bytes) -> bool:
    return data[128:132] == b"DICM"


def fit(pixels: Pixels, side: int) -> Pixels:
    """Resize so that the longer side is `side`, keeping the aspect ratio."""
    height, width = pixels.shape[:2]
    scale = side / max(height, width)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def working_scale(rgb: Pixels) -> float:
    """This image's pixels to one of an image whose longer side is `WORKING_SIDE`."""
    return float(max(rgb.shape[:2]) / WORKING_SIDE)


def brightest(rgb: Pixels) -> Pixels:
    """Each pixel's highest channel, which is low only where there is no light."""
    red, green, blue = cv2.split(rgb)
    return cv2.max(cv2.max(red, green), blue)


def has_few_colours(pixels: Pixels) -> bool:
    """Whether they would fit an indexed file's palette, as they still do once such a file is saved as RGB."""
    step = max(1, min(pixels.shape[:2]) // WORKING_SIDE)
    return Image.fromarray(pixels[::step, ::step]).getcolors(PALETTE) is not None


def _check_bytes(count: int) -> None:
    if count == 0:
        raise UnreadableImage("The file is empty.")
    if count > MAX_BYTES:
        raise UnreadableImage(f"The file is larger than the limit of {MAX_BYTES // 2**20} MB.")


def _too_many_pixels() -> UnreadableImage:
    return UnreadableImage(f"The image is larger than the limit of {MAX_PIXELS // 10**6} megapixels.")


def _check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise _too_many_pixels()


def _shrunk(pixels: Pixels, side: int) -> Pixels:
    return fit(pixels, side) if max(pixels.shape[:2]) > side else pixels.copy()


def _from_array(array: NDArray[Any], name: str, side: int) -> Picture:
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] != 3 or array.size == 0:
        raise UnreadableImage(f"Pass a height × width × 3 RGB array of uint8, not {array.shape} of {array.dtype}.")
    height, width = array.shape[:2]
    _check_pixels(width, height)
    array = np.ascontiguousarray(array)
    digest = hashlib.sha256(repr(array.shape).encode() + array.tobytes()).hexdigest()
    return Picture(name, _shrunk(array, side), (width, height), digest, few_colours=has_few_colours(array))


class _Decoded(NamedTuple):
    pixels: Pixels
    few_colours: bool
    size: tuple[int, int]
    frames: int
    mm_per_pixel: float | None = None


def _decode(data: bytes, name: str, side: int, corners: Floats | None = None) -> Picture:
    try:
        found = (_dicom if _is_dicom(data) else _raster)(data, side, corners)
    except UnreadableImage:
        raise
    except UnidentifiedImageError as error:
        raise UnreadableImage(f"The file is not a {FORMAT_NAMES} image, or its header is damaged.") from error
    except Image.DecompressionBombError as error:
        raise _too_many_pixels() from error
    except ImageCms.PyCMSError as error:
        raise UnreadableImage("The image's colour profile is damaged, so its colours can't be trusted.") from error
    except Exception as error:  # decoders signal damage with a dozen unrelated types
        raise UnreadableImage("The image is truncated or damaged.") from error
    notes = (f"The file holds {found.frames} frames; the first was used.",) if found.frames > 1 else ()
    digest = hashlib.sha256(data).hexdigest()
    return Picture(name, found.pixels, found.size, digest, notes, found.mm_per_pixel, found.few_colours)


def _raster(data: bytes, side: int, corners: Floats | None) -> _Decoded:
    with Image.open(io.BytesIO(data), formats=FORMATS) as image:
        _check_pixels(*image.size)
        long, short = max(image.size), min(image.size)
        # A phone's JPEG often carries a preview or gain map as a second picture, which is no frame.
        frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        if image.format in ("JPEG", "MPO"):
            wanted = side if corners is None else round(side / np.ptp(corners, axis=0).min())
            image.draft(None, (max(1, image.width * wanted // long), max(1, image.height * wanted // long)))
        ImageOps.exif_transpose(image, in_place=True)
        size = (long, short) if image.width >= image.height else (short, long)
        return _Decoded(*_to_srgb(_cut(image, corners), image.info.get("icc_profile"), side), size=size, frames=frames)


def _first_frame(dataset: Any, frames: int) -> NDArray[Any]:
    from pydicom import encaps, uid
    from pydicom.pixels.utils import pixel_array

    syntax, kind = dataset.file_meta.TransferSyntaxUID, (dataset.PhotometricInterpretation, dataset.BitsAllocated)
    if syntax in (uid.JPEGLossless, uid.JPEGLosslessSV1) and kind == ("RGB", 8):  # pydicom never offers it to Pillow
        frame = encaps.get_frame(dataset.PixelData, 0, number_of_frames=frames)
        with Image.open(io.BytesIO(frame), formats=["JPEG"]) as image:
            _check_pixels(*image.size)
            return np.asarray(image)
    if not _can_decode(syntax):
        raise UnreadableImage(f"The DICOM file is compressed as {syntax.name}, which dermapp can't decode.")
    return pixel_array(dataset, index=0)


def _can_decode(syntax: Any) -> bool:
    from pydicom.pixels.decoders.base import get_decoder

    try:
        return get_decoder(syntax).is_available
    except NotImplementedError:  # video, and makers' own compressions
        return False


def _dicom(data: bytes, side: int, corners: Floats | None) -> _Decoded:
    import pydicom  # a third of a second, which other formats need not pay
    from pydicom.pixels.processing import apply_color_lut

    dataset = pydicom.dcmread(io.BytesIO(data))
    if "Rows" not in dataset or "PixelData" not in dataset:
        raise UnreadableImage("The DICOM file holds no image, or is truncated.")
    _check_pixels(dataset.Columns, dataset.Rows)
    frames = int(dataset.get("NumberOfFrames") or 1)
    array, bits = _first_frame(dataset, frames), dataset.BitsStored
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        array = apply_color_lut(array, dataset)
        bits = 8 * array.itemsize
    image = Image.fromarray((array >> max(bits - 8, 0)).astype(np.uint8))
    # One scale serves both axes, so pixels that are not square give none.
    spacing = [float(step) for step in dataset.get("PixelSpacing") or ()]
    scale = spacing[0] if len(spacing) == 2 and spacing[0] > 0 and np.isclose(spacing[0], spacing[1], 0.01) else None
    converted = _to_srgb(_cut(image, corners), dataset.get("ICCProfile"), side)
    return _Decoded(*converted, size=image.size, frames=frames, mm_per_pixel=scale)


def _to_srgb(image: Image.Image, profile: bytes | None, side: int) -> tuple[Pixels, bool]:
    """Shrink, then convert colour. Also returns whether the image had few colours before.

    Fully transparent pixels become black, like a dermoscope's ring.
    """
    if image.mode in ("1", "L", "LA", "I", "I;16", "I;16B", "F", "LAB"):  # no profile of these describes RGB
        profile = None
    if image.has_transparency_data:
        rgba = np.asarray(image.convert("RGBA"))
        image = Image.fromarray(rgba[..., :3] * (rgba[..., 3:] > 0))
    mode = "CMYK" if image.mode == "CMYK" else "RGB"
    whole = np.asarray(image if image.mode == mode else image.convert(mode))
    pixels = _shrunk(whole, side)
    small = Image.frombytes(mode, pixels.shape[1::-1], pixels.tobytes())
    srgb = (
        ImageCms.profileToProfile(small, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB")
        if profile
        else small.convert("RGB")
    )
    return np.array(srgb), has_few_colours(whole)


def to_png(pixels: Pixels) -> bytes:
    """Encode with no metadata."""
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def to_jpeg(rgb: Pixels, quality: int = 90) -> bytes:
    """Encode with no metadata."""
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def resave(rgb: Pixels, quality: int) -> Pixels:
    """The image after a trip through JPEG."""
    return np.asarray(cv2.imdecode(np.frombuffer(to_jpeg(rgb, quality), np.uint8), cv2.IMREAD_COLOR_RGB))
