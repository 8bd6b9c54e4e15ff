//! Who is using the relay. The table is bounded, and a newcomer never displaces a client that is active.

use std::{collections::HashMap, net::SocketAddr, sync::Arc, time::Duration};

/// Each client takes a file descriptor, and a process with several relays often has only 1,024.
pub(super) const MOST_CLIENTS: usize = 128;
/// The least that RFC 4787 lets a NAT keep a silent UDP mapping.
const EXPIRY: Duration = Duration::from_secs(120);
/// When the table is full: how long a client that the server has answered keeps its place in silence.
/// It is twice the 15 s at which ICE sends keep-alives.
const ANSWERED_GRACE: Duration = Duration::from_secs(30);
/// The same for one never answered, so that a port scan soon gives way.
const UNANSWERED_GRACE: Duration = Duration::from_secs(2);
/// How much of a ration may be saved up and sent at once.
const SAVED_RATION: Duration = Duration::from_millis(100);

/// `R` is the route of a client's packets. Each packet in flight holds it, which keeps the client's place.
pub(super) struct Clients<R> {
    table: HashMap<SocketAddr, Client<R>>,
}

struct Client<R> {
    route: Arc<R>,
    active: Duration,
    answered: bool,
    /// When the packets that it has sent would all have come, had they kept to its ration.
    paid_until: Duration,
}

impl<R> Client<R> {
    fn silent_for(&self, time: Duration, now: Duration) -> bool {
        now.saturating_sub(self.active) >= time && Arc::strong_count(&self.route) == 1
    }
}

impl<R> Clients<R> {
    pub fn new() -> Clients<R> {
        Clients { table: HashMap::new() }
    }

    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn routes(&self) -> impl Iterator<Item = &Arc<R>> {
        self.table.values().map(|client| &client.route)
    }

    /// The route for a packet from `address`. A newcomer gets one from `open`, if there is room.
    pub fn heard(
        &mut self,
        now: Duration,
        address: SocketAddr,
        open: impl FnOnce() -> Option<R>,
    ) -> Option<Arc<R>> {
        if let Some(client) = self.table.get_mut(&address) {
            client.active = now;
            return Some(Arc::clone(&client.route));
        }
        if self.table.len() >= MOST_CLIENTS {
            let displaceable = self.table.iter().filter(|(_, client)| {
                client.silent_for(if client.answered { ANSWERED_GRACE } else { UNANSWERED_GRACE }, now)
            });
            let (&stalest, _) = displaceable.min_by_key(|(_, client)| (client.answered, client.active))?;
            self.table.remove(&stalest);
        }
        let route = Arc::new(open()?);
        self.table.insert(
            address,
            Client { route: Arc::clone(&route), active: now, answered: false, paid_until: now },
        );
        Some(route)
    }

    /// Charges a packet from `address` to a ration of one each `interval`. False if it is over that.
    pub fn charge(&mut self, now: Duration, address: SocketAddr, interval: Duration) -> bool {
        let client = self.table.get_mut(&address).filter(|client| client.paid_until < now + SAVED_RATION);
        client.map(|client| client.paid_until = client.paid_until.max(now) + interval).is_some()
    }

    /// Notes a packet from the server to `address`.
    pub fn answered(&mut self, now: Duration, address: SocketAddr) {
        if let Some(client) = self.table.get_mut(&address) {
            (client.active, client.answered) = (now, true);
        }
    }

    pub fn expire(&mut self, now: Duration) {
        self.table.retain(|_, client| !client.silent_for(EXPIRY, now));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(seconds: u64) -> Duration {
        Duration::from_secs(seconds)
    }

    fn address(port: usize) -> SocketAddr {
        ([127, 0, 0, 1], port as u16).into()
    }

    /// Whether `port` has a place without being given a new one.
    fn knows(clients: &mut Clients<()>, seconds: u64, port: usize) -> bool {
        clients.heard(at(seconds), address(port), || None).is_some()
    }

    #[test]
    fn strangers_displace_each_other_but_no_active_client() {
        let (answered, one_way) = (1, 2);
        let mut clients = Clients::new();
        clients.heard(at(0), address(answered), || Some(()));
        clients.answered(at(0), address(answered));
        clients.heard(at(0), address(one_way), || Some(()));
        let mut admitted = 0;
        for second in 0..25 {
            for stranger in 0..1000 {
                let stranger = address(1000 * (second as usize + 1) + stranger);
                admitted += usize::from(clients.heard(at(second), stranger, || Some(())).is_some());
            }
            assert!(knows(&mut clients, second, one_way));
            assert_eq!(clients.len(), MOST_CLIENTS);
        }
        assert!(knows(&mut clients, 25, answered) && admitted > 10 * MOST_CLIENTS);
    }

    #[test]
    fn a_flood_gets_its_ration_and_takes_none_of_another_clients() {
        let (mut clients, mut passed) = (Clients::new(), [0, 0]);
        for step in 0..100_000 {
            let (now, port) = (Duration::from_micros(10 * step), usize::from(step % 200 == 0));
            clients.heard(now, address(port), || Some(()));
            passed[port] += usize::from(clients.charge(now, address(port), Duration::from_millis(1)));
        }
        assert_eq!(passed, [1100, 500]);
    }

    #[test]
    fn a_silent_client_expires_unless_it_has_packets_in_flight() {
        let mut clients = Clients::new();
        let in_flight = clients.heard(at(0), address(1), || Some(()));
        clients.heard(at(0), address(2), || Some(()));
        clients.expire(at(119));
        assert_eq!(clients.len(), 2);
        clients.expire(at(120));
        assert_eq!(clients.len(), 1);
        drop(in_flight);
        clients.expire(at(120));
        assert_eq!(clients.len(), 0);
    }
}
