//! The elements that Farshot knows, best first, with the properties that keep each from holding frames back.

use gstreamer_video::VideoFormat;

pub struct Element {
    /// GStreamer's name for it.
    pub name: &'static str,
    /// What people call it. Elements that drive the same hardware share one.
    pub alias: &'static str,
    /// The hardware that it runs on, or `None` for software.
    pub device: Option<&'static str>,
    /// The Debian package that holds it, or `None` if it is for another system.
    pub package: Option<&'static str>,
    /// `name=value` pairs, set in order. Any that the installed version lacks are skipped, so a later pair
    /// overrides an earlier one only where the newer value exists.
    pub properties: &'static str,
}

impl Element {
    pub fn is_hardware(&self) -> bool {
        self.device.is_some()
    }

    /// What to do when GStreamer does not list it. Hardware plugins list only what a driver offers.
    pub fn remedy(&self) -> String {
        match (self.device, self.package) {
            (Some(device), Some(package)) => format!("needs {device}, its driver and {package}"),
            (Some(device), None) => format!("needs {device}"),
            (None, package) => format!("not installed; install {}", package.unwrap_or(self.name)),
        }
    }
}

pub struct EncoderElement {
    pub element: Element,
    pub input: VideoFormat,
    /// Bits per second in one unit of its `bitrate` property.
    pub bitrate_unit: u32,
    /// The property that sizes its rate buffer in kilobits. It is kept at one frame's worth, so that no
    /// frame takes longer than a frame period to send.
    pub buffer_property: Option<&'static str>,
}

const BAD: Option<&str> = Some("gstreamer1.0-plugins-bad");
const NVIDIA: Option<&str> = Some("an NVIDIA GPU");
const VA_API: Option<&str> = Some("a VA-API GPU");
const INTEL: Option<&str> = Some("an Intel GPU");
const MAC: Option<&str> = Some("a Mac");

const fn element(
    name: &'static str,
    alias: &'static str,
    device: Option<&'static str>,
    package: Option<&'static str>,
    properties: &'static str,
) -> Element {
    Element { name, alias, device, package, properties }
}

const fn encoder(element: Element, buffer_property: Option<&'static str>) -> EncoderElement {
    EncoderElement { element, input: VideoFormat::Nv12, bitrate_unit: 1000, buffer_property }
}

/// The two NVENC elements name the same things differently, and both changed their presets in 1.24.
const NVENC: &str = "rate-control=cbr rc-mode=cbr b-frames=0 bframes=0 zero-reorder-delay=true zerolatency=true \
                     gop-size=-1 preset=low-latency-hq preset=p4 tune=ultra-low-latency";
/// 1024 frames is the longest key-frame interval that these elements take.
const VA: &str = "rate-control=cbr b-frames=0 ref-frames=1 target-usage=6 key-int-max=1024";
const QUICK_SYNC: &str = "rate-control=cbr low-latency=true b-frames=0 ref-frames=1 gop-size=65535";
const AMF: &str = "usage=ultra-low-latency preset=speed rate-control=cbr gop-size=0";
const VIDEO_TOOLBOX: &str = "realtime=true allow-frame-reordering=false max-keyframe-interval=2147483647";
/// x264 raises a rate buffer of 10 ms to one frame, and reads a key-frame interval of 2³⁰ as never. Above a
/// quantiser of 51 it would throw colour away to fit that buffer.
const X264: &str = "tune=zerolatency speed-preset=ultrafast sliced-threads=true pass=cbr vbv-buf-capacity=10 \
                    key-int-max=1073741824 qp-max=51 aud=false";
const OPEN_H264: &str = "usage-type=camera complexity=low rate-control=bitrate gop-size=0 multi-thread=1 \
                         scene-change-detection=false background-detection=false adaptive-quantization=false";

pub static ENCODERS: [EncoderElement; 9] = [
    encoder(element("nvcudah264enc", "nvenc", NVIDIA, BAD, NVENC), Some("vbv-buffer-size")),
    encoder(element("nvh264enc", "nvenc", NVIDIA, BAD, NVENC), Some("vbv-buffer-size")),
    encoder(element("vah264enc", "vaapi", VA_API, BAD, VA), Some("cpb-size")),
    encoder(element("vah264lpenc", "vaapi", VA_API, BAD, VA), Some("cpb-size")),
    encoder(element("qsvh264enc", "qsv", INTEL, BAD, QUICK_SYNC), None),
    encoder(element("amfh264enc", "amf", Some("an AMD GPU under Windows"), None, AMF), None),
    encoder(element("vtenc_h264_hw", "videotoolbox", MAC, None, VIDEO_TOOLBOX), None),
    // NV12 is x264's own layout, so it copies the planes in without shuffling them.
    encoder(element("x264enc", "x264", None, Some("gstreamer1.0-plugins-ugly"), X264), None),
    EncoderElement {
        element: element("openh264enc", "openh264", None, BAD, OPEN_H264),
        input: VideoFormat::I420,
        bitrate_unit: 1,
        buffer_property: None,
    },
];

/// At these sizes a second thread saves less than waking it costs.
const LIBAV: &str = "max-threads=1 thread-type=slice output-corrupt=false";

pub static DECODERS: [Element; 7] = [
    element("nvh264dec", "nvdec", NVIDIA, BAD, "max-display-delay=0"),
    element("vah264dec", "vaapi", VA_API, BAD, ""),
    element("qsvh264dec", "qsv", INTEL, BAD, ""),
    element("d3d11h264dec", "d3d11", Some("a GPU under Windows"), None, ""),
    element("vtdec_hw", "videotoolbox", MAC, None, ""),
    element("avdec_h264", "libav", None, Some("gstreamer1.0-libav"), LIBAV),
    element("openh264dec", "openh264", None, BAD, ""),
];
