/** The words of the synthetic German-English grammar. */

/** A German noun's gender, or the plural. */
export type Agreement = 'masculine' | 'feminine' | 'neuter' | 'plural';
export type Sentiment = 'positive' | 'negative' | 'neutral';

export interface Phrase {
  readonly de: string;
  readonly en: string;
}

export interface Noun extends Phrase {
  readonly agreement: Agreement;
  /** English follows the referent and German the noun, so "er", "sie" and "es" each have several translations. */
  readonly pronoun: 'he' | 'she' | 'it' | 'they';
  readonly kind: 'person' | 'thing';
}

export interface Adjective extends Phrase {
  readonly sentiment: Sentiment;
  /** The only kind of noun that it describes, if any. */
  readonly kind?: Noun['kind'];
}

export interface Verb {
  /** After "ich", and after "wir". */
  readonly de: readonly [string, string];
  readonly en: string;
  readonly sentiment: Sentiment;
}

/** From "German=English, German=English". */
function phrases(list: string): Phrase[] {
  return list.split(', ').map((pair) => {
    const [de, en] = pair.split('=');
    return { de, en };
  });
}

function nouns(agreement: Agreement, kind: Noun['kind'], pronoun: Noun['pronoun'], list: string): Noun[] {
  return phrases(list).map((phrase) => ({ ...phrase, agreement, kind, pronoun }));
}

function adjectives(sentiment: Sentiment, kind: Adjective['kind'], list: string): Adjective[] {
  return phrases(list).map((phrase) => ({ ...phrase, sentiment, kind }));
}

function verbs(sentiment: Sentiment, list: string): Verb[] {
  return phrases(list).map(({ de, en }) => {
    const [singular, plural] = de.split('/');
    return { de: [singular, plural], en, sentiment };
  });
}

export const NOUNS: readonly Noun[] = [
  nouns('masculine', 'person', 'he', 'Mann=man, Vater=father, Bruder=brother, Onkel=uncle, König=king, Kellner=waiter'),
  nouns('feminine', 'person', 'she', 'Frau=woman, Mutter=mother, Schwester=sister, Tante=aunt, Königin=queen'),
  nouns('neuter', 'person', 'she', 'Mädchen=girl'),
  nouns('plural', 'person', 'they', 'Gäste=guests, Kinder=children, Eltern=parents'),
  nouns('masculine', 'thing', 'it', 'Tisch=table, Stuhl=chair, Koffer=suitcase, Mantel=coat, Spiegel=mirror'),
  nouns('feminine', 'thing', 'it', 'Lampe=lamp, Tasche=bag, Uhr=clock, Jacke=jacket, Vase=vase, Geige=violin'),
  nouns('neuter', 'thing', 'it', 'Bild=picture, Fahrrad=bicycle, Sofa=sofa, Klavier=piano, Radio=radio'),
  nouns('plural', 'thing', 'they', 'Schuhe=shoes, Teller=plates, Kisten=boxes'),
].flat();

export const ADJECTIVES: readonly Adjective[] = [
  adjectives('positive', undefined, 'schön=beautiful, wunderbar=wonderful, elegant=elegant, beliebt=popular'),
  adjectives('positive', 'person', 'freundlich=friendly, klug=clever, geduldig=patient'),
  adjectives('positive', 'thing', 'praktisch=practical, wertvoll=valuable, stabil=sturdy'),
  adjectives('negative', undefined, 'hässlich=ugly, schrecklich=terrible, schmutzig=dirty, langweilig=boring'),
  adjectives('negative', 'person', 'unhöflich=rude, faul=lazy, geizig=stingy'),
  adjectives('negative', 'thing', 'kaputt=broken, nutzlos=useless, überteuert=overpriced'),
  adjectives('neutral', undefined, 'alt=old, klein=small, groß=big, nass=wet'),
  adjectives('neutral', 'person', 'jung=young, müde=tired'),
  adjectives('neutral', 'thing', 'neu=new, schwer=heavy'),
].flat();

export const VERBS: readonly Verb[] = [
  verbs('positive', 'mochte/mochten=liked, lobte/lobten=praised, bewunderte/bewunderten=admired'),
  verbs('negative', 'hasste/hassten=hated, kritisierte/kritisierten=criticized, verfluchte/verfluchten=cursed'),
  verbs('neutral', 'sah/sahen=saw, fand/fanden=found, zeichnete/zeichneten=drew, beschrieb/beschrieben=described'),
].flat();

export const TIMES = phrases(
  'gestern=yesterday, heute=today, damals=back then, später=later, am Montag=on Monday, am Abend=in the evening',
);
export const PLACES = phrases(
  'hier=here, oben=upstairs, draußen=outside, im Garten=in the garden, in der Küche=in the kitchen, im Hotel=at the hotel',
);
export const DEGREES = phrases('sehr=very, ziemlich=quite, wirklich=really, so=so, immer noch=still, einfach=simply');

type Cases = { readonly subject: string; readonly object: string };

export const ARTICLES: Readonly<Record<Agreement, Cases>> = {
  masculine: { subject: 'der', object: 'den' },
  feminine: { subject: 'die', object: 'die' },
  neuter: { subject: 'das', object: 'das' },
  plural: { subject: 'die', object: 'die' },
};

export const GERMAN_PRONOUNS: Readonly<Record<Agreement, Cases>> = {
  masculine: { subject: 'er', object: 'ihn' },
  feminine: { subject: 'sie', object: 'sie' },
  neuter: { subject: 'es', object: 'es' },
  plural: { subject: 'sie', object: 'sie' },
};

export const ENGLISH_OBJECTS = { he: 'him', she: 'her', it: 'it', they: 'them' } as const;
