//! What each request gets: the page, or a session by the WebRTC-HTTP Egress Protocol (WHEP).

use std::net::SocketAddr;

use farshot_streamer::Entrance;
use farshot_transport::stream::{Door, DoorError};
use farshot_transport::{Bytes, Secret};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::header::{self, AsHeaderName, HeaderMap, HeaderValue};
use hyper::{Method, Request, StatusCode};

use crate::gallery::Gallery;

const ENDPOINT: &str = "/whep";
const SESSIONS: &str = "/whep/";
/// Names the session that an offer continues.
const RESUMES: &str = "farshot-resumes";
const SDP: &str = "application/sdp";
/// A browser's offer is under 10 kB.
const LONGEST_OFFER: usize = 64 << 10;
const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 8] = [
    ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
    ("/style.css", "text/css; charset=utf-8", include_str!("../page/style.css")),
    ("/controls.js", SCRIPT, include_str!("../page/controls.js")),
    ("/keys.js", SCRIPT, include_str!("../page/keys.js")),
    ("/main.js", SCRIPT, include_str!("../page/main.js")),
    ("/overlay.js", SCRIPT, include_str!("../page/overlay.js")),
    ("/uplink.js", SCRIPT, include_str!("../page/uplink.js")),
    ("/whep.js", SCRIPT, include_str!("../page/whep.js")),
];
/// No other origin may frame the page or load any of it. Being so isolated also gives it a finer clock.
const SAFEGUARDS: [(&str, &str); 7] = [
    ("content-security-policy", "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"),
    ("cross-origin-embedder-policy", "require-corp"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

type Response = hyper::Response<Full<Bytes>>;

/// The page shows the text as it is.
pub(crate) struct Refusal(pub StatusCode, pub String);

impl From<DoorError> for Refusal {
    fn from(error: DoorError) -> Self {
        let status = match error {
            DoorError::Replaced => StatusCode::CONFLICT,
            DoorError::Unusable(_) => StatusCode::BAD_REQUEST,
        };
        Self(status, error.to_string())
    }
}

fn refuse<T>(status: StatusCode, text: &str) -> Result<T, Refusal> {
    Err(Refusal(status, text.into()))
}

enum Guest {
    Player,
    Watcher,
}

pub(crate) struct Routes {
    scheme: &'static str,
    play: Secret,
    watch: Secret,
    door: Door,
    emulator_port: u16,
    gallery: Gallery,
}

impl Routes {
    pub fn new(entrance: Entrance, scheme: &'static str) -> Self {
        let Entrance { door, port, tap, encoder } = entrance;
        let gallery = Gallery::new(tap, encoder);
        Self { scheme, play: Secret::random(), watch: Secret::random(), door, emulator_port: port, gallery }
    }

    /// To play and to watch. A secret is in the fragment, which a browser never sends.
    pub fn links(&self, address: SocketAddr) -> (String, String) {
        let link = |verb, secret: Secret| format!("{}://{address}/#{verb}={}", self.scheme, secret.reveal());
        (link("play", self.play), link("watch", self.watch))
    }

    /// `dialled` is the address of ours that the request came to.
    pub async fn respond(&self, request: Request<Incoming>, dialled: SocketAddr) -> Response {
        let mut response = self
            .route(request, dialled)
            .await
            .unwrap_or_else(|Refusal(status, text)| response(status, "text/plain; charset=utf-8", text));
        let explanation = match response.status() {
            StatusCode::UNAUTHORIZED => Some(("www-authenticate", "Bearer")),
            StatusCode::NO_CONTENT | StatusCode::UNSUPPORTED_MEDIA_TYPE => Some(("accept-post", SDP)),
            _ => None,
        };
        for (name, value) in SAFEGUARDS.into_iter().chain(explanation) {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        response
    }

    async fn route(&self, request: Request<Incoming>, dialled: SocketAddr) -> Result<Response, Refusal> {
        let (head, body) = request.into_parts();
        self.check_origin(&head.headers, dialled)?;
        let path = head.uri.path();
        let file = FILES.iter().find(|(name, ..)| *name == path);
        match (head.method, file) {
            (Method::GET | Method::HEAD, Some(&(_, kind, text))) => Ok(response(StatusCode::OK, kind, text)),
            (Method::OPTIONS | Method::GET | Method::HEAD, None) if path == ENDPOINT => {
                Ok(response(StatusCode::NO_CONTENT, SDP, ""))
            }
            (Method::POST, None) if path == ENDPOINT => self.join(&head.headers, body, dialled).await,
            (Method::DELETE, None) if path.starts_with(SESSIONS) => self.leave(&head.headers, path),
            (_, None) if !path.starts_with(ENDPOINT) => {
                refuse(StatusCode::NOT_FOUND, "There is no such page.")
            }
            _ => refuse(
                StatusCode::METHOD_NOT_ALLOWED,
                "Post an offer to /whep, and delete its session to leave.",
            ),
        }
    }

    /// Any name but ours in `Host` is one that another site has pointed at this address.
    fn check_origin(&self, headers: &HeaderMap, dialled: SocketAddr) -> Result<(), Refusal> {
        let host = text(headers, header::HOST).unwrap_or_default();
        let usual_port = if self.scheme == "https" { 443 } else { 80 };
        let spellings = [host.to_owned(), format!("{host}:{usual_port}")];
        let is_ours = |name: &String| {
            name.parse() == Ok(dialled)
                || dialled.ip().is_loopback() && *name == format!("localhost:{}", dialled.port())
        };
        if !spellings.iter().any(is_ours) {
            return refuse(
                StatusCode::FORBIDDEN,
                "Open the link as it was printed, with its numeric address.",
            );
        }
        if headers.get(header::ORIGIN).is_some_and(|origin| *origin != format!("{}://{host}", self.scheme)) {
            return refuse(StatusCode::FORBIDDEN, "A page from another origin cannot use this stream.");
        }
        Ok(())
    }

    fn guest(&self, headers: &HeaderMap) -> Result<Guest, Refusal> {
        let token = text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        match token
            .filter(|(kind, _)| kind.eq_ignore_ascii_case("bearer"))
            .and_then(|(_, token)| Secret::read(token))
        {
            Some(secret) if secret == self.play => Ok(Guest::Player),
            Some(secret) if secret == self.watch => Ok(Guest::Watcher),
            _ => refuse(StatusCode::UNAUTHORIZED, "This link is wrong or stale. Copy all of the latest one."),
        }
    }

    async fn join(
        &self,
        headers: &HeaderMap,
        body: Incoming,
        dialled: SocketAddr,
    ) -> Result<Response, Refusal> {
        let guest = self.guest(headers)?;
        let offer = read_offer(headers, body).await?;
        let (session, answer) = match guest {
            Guest::Player => {
                let resumes = text(headers, RESUMES).and_then(session_of);
                self.door.admit(&offer, SocketAddr::new(dialled.ip(), self.emulator_port), resumes)?
            }
            Guest::Watcher => {
                text(headers, RESUMES).and_then(session_of).map(|session| self.gallery.leave(session));
                self.gallery.admit(&offer, dialled.ip())?
            }
        };
        let mut created = response(StatusCode::CREATED, SDP, answer);
        let location = HeaderValue::try_from(format!("{SESSIONS}{}", session.reveal()));
        created.headers_mut().insert(header::LOCATION, location.expect("base64 is fit for a header"));
        Ok(created)
    }

    fn leave(&self, headers: &HeaderMap, path: &str) -> Result<Response, Refusal> {
        let has_left = match (self.guest(headers)?, session_of(path)) {
            (Guest::Player, Some(session)) => self.door.leave(session),
            (Guest::Watcher, Some(session)) => self.gallery.leave(session),
            (_, None) => false,
        };
        if !has_left {
            return refuse(StatusCode::NOT_FOUND, "There is no such session.");
        }
        Ok(response(StatusCode::OK, "text/plain", ""))
    }
}

async fn read_offer(headers: &HeaderMap, body: Incoming) -> Result<String, Refusal> {
    let kind = text(headers, header::CONTENT_TYPE).and_then(|kind| kind.split(';').next());
    if !kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case(SDP)) {
        return refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, "Send the offer as application/sdp.");
    }
    let too_long = || refuse(StatusCode::PAYLOAD_TOO_LARGE, "An offer may be at most 64 KiB long.");
    if body.size_hint().lower() > LONGEST_OFFER as u64 {
        return too_long();
    }
    match Limited::new(body, LONGEST_OFFER)
        .collect()
        .await
        .map(|body| String::from_utf8(body.to_bytes().into()))
    {
        Ok(Ok(offer)) => Ok(offer),
        Err(error) if error.is::<LengthLimitError>() => too_long(),
        _ => refuse(StatusCode::BAD_REQUEST, "The offer is cut short, or is not UTF-8."),
    }
}

fn session_of(path: &str) -> Option<Secret> {
    Secret::read(path.strip_prefix(SESSIONS)?)
}

fn text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn response(status: StatusCode, kind: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}
