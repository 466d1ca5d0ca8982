//! The second pass: writing the rows of the three splits.

use std::io::{self, Write};
use std::path::PathBuf;

use foldhash::HashSet;

use super::SplitCounts;
use super::sampling::{Draws, Split};
use super::spool::{Page, Spool};
use crate::files::write_atomically;
use crate::pipeline::in_order;
use crate::text::{Spot, ordered_pairs};
use crate::{Entities, Entity, Error, KnowledgeBase, Mention, NA, Result, write_mention};

/// One page's rows for one split.
#[derive(Default)]
struct Rows {
    lines: Vec<u8>,
    /// The head, the tail and the number of facts of each mention.
    pairs: Vec<(u32, u32, usize)>,
}

/// Writes the splits to `paths`. None of the files is in place before all three are written.
pub(super) fn write(
    kb: &KnowledgeBase,
    draws: &Draws,
    highest_kept_draw: Option<u64>,
    spool: Spool,
    paths: &[PathBuf; 3],
) -> Result<[SplitCounts; 3]> {
    let mut pages = spool.into_pages()?;
    let mut counts = [SplitCounts::default(); 3];
    let mut seen = HashSet::default();
    let mut write_splits = |mut outs: [&mut (dyn Write + Send); 3]| {
        let merge = |splits: io::Result<[Rows; 3]>| {
            for (split, rows) in splits.map_err(Error::io(&paths[0]))?.into_iter().enumerate() {
                outs[split].write_all(&rows.lines).map_err(Error::io(&paths[split]))?;
                for (head, tail, facts) in rows.pairs {
                    counts[split].add(facts, seen.insert((head, tail)));
                }
            }
            Ok(())
        };
        in_order(|| pages.next().transpose(), |page| rows_of(&page, kb, draws, highest_kept_draw), merge)?;
        outs.iter_mut().zip(paths).try_for_each(|(out, path)| out.flush().map_err(Error::io(path)))
    };
    let [train, valid, test] = paths;
    write_atomically(train, |train| {
        write_atomically(valid, |valid| write_atomically(test, |test| write_splits([train, valid, test])))
    })?;
    Ok(counts)
}

fn rows_of(page: &Page, kb: &KnowledgeBase, draws: &Draws, highest_kept_draw: Option<u64>) -> io::Result<[Rows; 3]> {
    let mut splits: [Rows; 3] = Default::default();
    let (mut pairs, mut mention) = (Vec::new(), Mention { relations: vec![String::new()], ..Mention::default() });
    page.for_each(|text, spots| {
        ordered_pairs(spots, &mut pairs);
        text.clone_into(&mut mention.text);
        for pair in &pairs {
            let [head, tail] = pair.map(|spot| &spots[spot]);
            let (facts, split) = (kb.facts_between(head.entity, tail.entity), draws.split(head.entity, tail.entity));
            if facts.is_empty()
                && split == Split::Train
                && Some(draws.draw(head.entity, tail.entity)) > highest_kept_draw
            {
                continue;
            }
            let rows = &mut splits[split as usize];
            rows.pairs.push((head.entity, tail.entity, facts.len()));
            fill(&mut mention.head, head, text, kb.entities());
            fill(&mut mention.tail, tail, text, kb.entities());
            // OpenNRE wants a sentence once for each of its pair's relations.
            let unrelated = facts.is_empty().then_some(NA);
            for relation in facts.map(|fact| kb.relations().word(kb.relation_of(fact))).chain(unrelated) {
                relation.clone_into(&mut mention.relations[0]);
                write_mention(&mut rows.lines, &mention)?;
            }
        }
        Ok(())
    })?;
    Ok(splits)
}

/// Sets an entity in place, so that its strings keep their memory from row to row.
fn fill(entity: &mut Entity, spot: &Spot, text: &str, entities: &Entities) {
    entities.key(spot.entity).clone_into(entity.id.get_or_insert_default());
    text[spot.span.clone()].clone_into(&mut entity.name);
    entity.span = spot.span.clone();
    match entities.kind(spot.entity) {
        Some(kind) => kind.clone_into(entity.kind.get_or_insert_default()),
        None => entity.kind = None,
    }
}
