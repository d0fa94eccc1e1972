//! The search on a small graph whose links have been listed.

use super::{BucketQueue, Costs, Flow, Offer, Search, Space};
use crate::base::stop::Result;

struct Listed<'l>(&'l [Vec<(u32, i64)>]);

impl Space<u32> for Listed<'_> {
    fn expand(&mut self, node: u32, cost: i64, search: &mut impl Offer<u32>) -> Result<Flow> {
        self.0[node as usize].iter().for_each(|&(to, more)| search.offer(to, cost + more, true));
        Ok(Flow::GoOn)
    }
}

/// The least cost of each node from any start. Each node's links have a target and a cost, which must fit in 32 bits.
pub(crate) fn least_costs(links: &[Vec<(u32, i64)>], starts: impl Iterator<Item = u32>) -> Result<Vec<Option<i64>>> {
    let mut search = Search::new(Costs::<u64>::new(links.len()), BucketQueue::default());
    starts.for_each(|start| search.offer(start, 0, true));
    search.run(&mut Listed(links))?;
    Ok((0..links.len() as u32).map(|node| search.visited.get(node)).collect())
}
