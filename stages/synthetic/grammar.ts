/** Synthetic documents: each sentence that names a noun is followed by one whose pronoun refers back to it. */
import { Random } from '../random.js';
import type { Noun, Phrase, Sentiment } from './lexicon.js';
import {
  ADJECTIVES,
  ARTICLES,
  DEGREES,
  ENGLISH_OBJECTS,
  GERMAN_PRONOUNS,
  NOUNS,
  PLACES,
  TIMES,
  VERBS,
} from './lexicon.js';

export type Split = 'train' | 'dev' | 'test';

export interface Sentence extends Phrase {
  readonly sentiment: Sentiment;
}

/** A noun as a sentence mentions it: by name, or by a pronoun. */
interface Mention {
  readonly noun: Noun;
  readonly subject: Phrase;
  readonly object: Phrase;
}

type Pattern = (mention: Mention, random: Random) => Sentence;

function byName(noun: Noun): Mention {
  const withArticle = (article: string): Phrase => ({ de: `${article} ${noun.de}`, en: `the ${noun.en}` });
  const { subject, object } = ARTICLES[noun.agreement];
  return { noun, subject: withArticle(subject), object: withArticle(object) };
}

function byPronoun(noun: Noun): Mention {
  const { subject, object } = GERMAN_PRONOUNS[noun.agreement];
  return {
    noun,
    subject: { de: subject, en: noun.pronoun },
    object: { de: object, en: ENGLISH_OBJECTS[noun.pronoun] },
  };
}

function toBe(noun: Noun, past: boolean): Phrase {
  if (noun.agreement === 'plural') return past ? { de: 'waren', en: 'were' } : { de: 'sind', en: 'are' };
  return past ? { de: 'war', en: 'was' } : { de: 'ist', en: 'is' };
}

/** "Sie ist sehr alt." */
const description: Pattern = ({ noun, subject }, random) => {
  const verb = toBe(noun, random.below(2) === 0);
  const degree = random.pick(DEGREES);
  const adjective = random.pick(ADJECTIVES.filter(({ kind }) => !kind || kind === noun.kind));
  const words = [subject, verb, degree, adjective];
  return {
    de: words.map(({ de }) => de).join(' '),
    en: words.map(({ en }) => en).join(' '),
    sentiment: adjective.sentiment,
  };
};

/** "Gestern sahen wir ihn." */
const action: Pattern = ({ object }, random) => {
  const person = random.below(2);
  const verb = random.pick(VERBS);
  const time = random.pick(TIMES);
  return {
    de: `${time.de} ${verb.de[person]} ${['ich', 'wir'][person]} ${object.de}`,
    en: `${['I', 'we'][person]} ${verb.en} ${object.en} ${time.en}`,
    sentiment: verb.sentiment,
  };
};

/** "Die Lampe ist oben, und sie ist kaputt": a pronoun that its own sentence explains. */
const placeAndDescription: Pattern = ({ noun, subject }, random) => {
  const verb = toBe(noun, random.below(2) === 0);
  const place = random.pick(PLACES);
  const rest = description(byPronoun(noun), random);
  return {
    de: `${subject.de} ${verb.de} ${place.de}, und ${rest.de}`,
    en: `${subject.en} ${verb.en} ${place.en}, and ${rest.en}`,
    sentiment: rest.sentiment,
  };
};

const shares = new Map<string, number>();

/** Sentences that differ only in a pronoun share a split, so that neither side of a test sentence is ever trained on. */
function splitOf(sentence: Sentence): Split {
  const frame = sentence.en.replace(/\b(he|she|it|they|him|her|them)\b/g, '_');
  const share = shares.get(frame) ?? new Random('split', frame).below(10);
  shares.set(frame, share);
  return share === 0 ? 'test' : share === 1 ? 'dev' : 'train';
}

function sentence(patterns: readonly Pattern[], mention: Mention, split: Split, random: Random): Sentence {
  const finish = (words: string): string => `${words[0].toUpperCase()}${words.slice(1)}.`;
  for (;;) {
    const made = random.pick(patterns)(mention, random);
    if (splitOf(made) === split) return { de: finish(made.de), en: finish(made.en), sentiment: made.sentiment };
  }
}

/** Two, four or six sentences. */
export function generateDocument(split: Split, random: Random): Sentence[] {
  return Array.from({ length: 1 + random.below(3) }, () => random.pick(NOUNS)).flatMap((noun) => [
    sentence([description, action, placeAndDescription], byName(noun), split, random),
    sentence([description, action], byPronoun(noun), split, random),
  ]);
}
