use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use re_data::convert::{ConvertOptions, OutputFormat, convert_to_stream};
use re_data::{Dataset, EntityWords, InvalidRows, Lexicon, Mention, Punctuation, ReadOptions, Tokenizer, WordVectors};
use re_data::{read_entity_types, read_labels, write_mention};

use crate::{Folder, optional_labels, read};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    " ", " ", " ", " ", "a", "Bc", "n", "s", "t", "7", "_", ".", ",", "'", "’", "\"", "-", "-LRB-", "\\", "/", "İ", "é", "北",
    "\u{a0}", "\u{301}", "\t", "\n", ";", "=", "<e1>", "###END###",
];

#[rustfmt::skip]
const SAMPLES: &[&str] = &[
    "1\t2\té b\tc\tr\té_b in c. ###END###\n1\t2\ta\ta\tNA\t\"a a\"\n",
    "1,2,a,b,r,\"a, b ###END###\"\n",
    r#"{"text": "é b", "h": {"pos": [0, 1], "name": "é"}, "t": {"pos": [2, 3]}, "relation": "r", "heads": [0, 1]}"#,
    r#"{'token': ['\xe9', '', "b'\U0001f600"], 'h': {'pos': (0, 1)}, 't': {'pos': [2, 3]}, 'relation': None}"#,
    r#"[{"token": ["a", "b"], "subj_start": 0, "subj_end": 0, "obj_start": 1, "obj_end": 1, "stanford_head": [2, 0]}]"#,
    r#"{"r": [{"tokens": ["a", "b"], "h": ["a", "Q1", [[0]]], "t": ["b", "Q2", [[1]]]}]}"#,
    "1\t\"<e1> é </e1> <e2>b </e2>\"\nr\nComment:\n\n",
    "sentence,head,tail,head_start,head_end,parse\né b,é,b,0,1,0 1\n",
    "2 2\né 0.5 1\nb 2 3e1\n",
    "2 1\na \0\0\0?b \0\0\0@",
    "NA 0\né 1\n",
    r#"{"é": ["a", "b"], "c": 1}"#,
];

prop_compose! {
    fn mentions()(fragments in vec(select(FRAGMENTS), 1..40), picks in any::<[Index; 4]>(), parents in vec(any::<Index>(), 40)) -> Option<Mention> {
        let text = fragments.concat();
        let edges: Vec<usize> = (0..=text.len()).filter(|&at| text.is_char_boundary(at)).collect();
        let [a, b, c, d] = picks.map(|pick| *pick.get(&edges));
        let parse = (0..text.split_whitespace().count()).map(|word| parents[word].index(word + 1) as u32).collect();
        let mut mention = Mention::new(&text, a.min(b)..a.max(b), c.min(d)..c.max(d)).ok()?;
        for entity in [&mut mention.head, &mut mention.tail] {
            entity.name = entity.name.trim().into();
        }
        Some(Mention { parse: Some(parse), ..mention })
    }
}

fn mention() -> impl Strategy<Value = Mention> {
    mentions().prop_filter_map("an entity is blank", |mention| mention)
}

prop_compose! {
    fn tokenizer()(
        lowercase in any::<bool>(),
        punctuation in select(&[Punctuation::Keep, Punctuation::Split][..]),
        entities in select(&[EntityWords::Joined, EntityWords::Apart][..]),
        max_tokens in 2..30_usize,
    ) -> Tokenizer {
        Tokenizer { lowercase, punctuation, entities, max_tokens }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn cutting_keeps_both_entities_and_the_order_of_tokens(mention in mention(), tokenizer in tokenizer()) {
        let (cut, whole) = (tokenizer.tokenize(&mention), Tokenizer { max_tokens: 999, ..tokenizer.clone() }.tokenize(&mention));
        prop_assert_eq!(cut.words.len(), whole.words.len().min(tokenizer.max_tokens));
        prop_assert_eq!(cut.cut, whole.words.len() > tokenizer.max_tokens);
        prop_assert!(cut.words.iter().all(|word| !word.is_empty() && !word.contains(char::is_whitespace)));
        let mut rest = whole.spans.iter();
        prop_assert!(cut.spans.iter().all(|span| rest.any(|other| other == span)));
        let room = whole.entities.iter().map(|span| span.range().len()).sum::<usize>() <= tokenizer.max_tokens;
        for (side, entity) in [&mention.head, &mention.tail].into_iter().enumerate() {
            let (kept, all) = (&cut.spans[cut.entities[side].range()], &whole.spans[whole.entities[side].range()]);
            prop_assert!(!kept.is_empty() && (kept == all || !room));
            prop_assert!(all.iter().all(|token| entity.span.start <= token.start && token.end <= entity.span.end));
        }
    }

    #[test]
    fn a_dataset_holds_the_tokens_and_a_parse_without_loops(mention in mention(), tokenizer in tokenizer()) {
        let tokens = tokenizer.tokenize(&mention);
        let data = Dataset::from_mentions([mention], &tokenizer, &optional_labels()).unwrap();
        prop_assert!(data.sentences[0].iter().map(|&word| data.lexicon.word(word)).eq(&tokens.words));
        prop_assert_eq!(data.spans[0], tokens.entities);
        let parents = &data.parents.unwrap()[0];
        for token in 0..tokens.words.len() {
            let ancestors = std::iter::successors(Some(token), |&token| usize::from(parents[token]).checked_sub(1));
            prop_assert!(ancestors.take(99).count() <= parents.len());
        }
    }

    #[test]
    fn conversion_keeps_a_mention_or_refuses(mention in mention(), format in select(&OutputFormat::NAMES[..6])) {
        let mention = Mention { parse: mention.parse.filter(|_| !["lin", "tagged"].contains(&format)), ..mention };
        let (mut line, mut copy, folder) = (Vec::new(), Vec::new(), Folder::new());
        write_mention(&mut line, &mention).unwrap();
        let options = ConvertOptions { format: format.parse().ok(), ..ConvertOptions::default() };
        match convert_to_stream(folder.file("input", line), &mut copy, &options) {
            Ok(_) => prop_assert_eq!(read(copy).unwrap(), [mention]),
            Err(refusal) => prop_assert!(!format.starts_with("json"), "{refusal}"),
        }
    }

    #[test]
    fn damaged_files_give_sound_data_or_name_the_file(
        sample in select(SAMPLES),
        edits in vec((any::<Index>(), 0..3_usize, select(FRAGMENTS)), 1..4),
        tokenizer in tokenizer(),
    ) {
        let mut bytes = sample.as_bytes().to_vec();
        for (place, removed, inserted) in edits {
            let at = place.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + removed), inserted.bytes());
        }
        let folder = Folder::new();
        let path = folder.file("damaged", bytes);
        let options = ReadOptions { invalid: InvalidRows::Skip, ..optional_labels() };
        let sound = [
            Dataset::read(&path, &tokenizer, &options).map(|data| {
                data.sentences.iter().zip(&data.spans).all(|(words, spans)| spans.iter().all(|span| !words[span.range()].is_empty()))
            }),
            WordVectors::read(&path).map(|vectors| vectors.values.len() == vectors.words.len() * vectors.dimension),
            read_labels(&path, None).map(|labels| labels[0] == "NA"),
            read_entity_types(&path).map(|types| types.values().all(|kinds| !kinds.is_empty())),
        ];
        prop_assert!(sound.into_iter().all(|result| result.unwrap_or_else(|error| error.to_string().contains("damaged"))));
    }

    #[test]
    fn a_lexicon_tells_all_words_apart(words in vec("[ab\\x00]{0,10}", 0..60)) {
        let lexicon: Lexicon = words.iter().collect();
        prop_assert_eq!(lexicon.len(), words.iter().collect::<std::collections::HashSet<_>>().len());
        prop_assert!(words.iter().all(|word| lexicon.word(lexicon.id(word).unwrap()) == word));
    }
}
