//! Cutting a long sentence.

use std::ops::Range;

/// Why a token is kept. Earlier variants and smaller numbers go first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    InEntity { offset: usize },
    Between,
    Near { distance: usize },
}

/// Keeps `limit` tokens: the entities, all that lies between them if it fits, then the words nearest to either.
/// Gives the entities' new places. `limit` is at least 2 and below the number of tokens.
pub fn cut_around<T>(tokens: &mut Vec<T>, entities: [Range<usize>; 2], limit: usize) -> [Range<usize>; 2] {
    let [head, tail] = &entities;
    let both = head.start.min(tail.start)..head.end.max(tail.end);
    let claim = |token: usize, entity: &Range<usize>| match token {
        _ if entity.contains(&token) => Claim::InEntity { offset: token - entity.start },
        _ if both.len() <= limit && both.contains(&token) => Claim::Between,
        _ => Claim::Near { distance: token.abs_diff(entity.start).min(token.abs_diff(entity.end - 1)) },
    };
    let rank = |token: usize| (claim(token, head).min(claim(token, tail)), token);
    let mut ranks: Vec<_> = (0..tokens.len()).map(rank).collect();
    let (kept, &mut first_left_out, _) = ranks.select_nth_unstable(limit);
    let mut indices = 0..;
    tokens.retain(|_| indices.next().is_some_and(|token| rank(token) < first_left_out));
    let kept_before = |edge: usize| kept.iter().filter(|&&(_, token)| token < edge).count();
    [head, tail].map(|entity| kept_before(entity.start)..kept_before(entity.end))
}
