package winnow.workloads.apps;

import java.io.IOException;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.IntPoint;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Shards;
import winnow.workloads.Words;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * Lucene indexes generated documents in memory, then searches them, both on several threads. Lucene's own document
 * numbers depend on timing, so ties in score are broken by a key of ours.
 */
public final class Lucene implements Workload {
    private static final int SHARDS = 64;
    private static final int TOP_HITS = 5;
    private static final String BODY = "body";
    private static final Sort RANKING = new Sort(SortField.FIELD_SCORE, new SortField("key", SortField.Type.INT));

    private final Words words = new Words(20_000);
    private final int threads;
    private final int documentsPerShard;
    private final int queriesPerShard;

    public Lucene(Setup setup) {
        threads = setup.threads();
        documentsPerShard = setup.pick(4, 200, 2_000);
        queriesPerShard = setup.pick(1, 56, 160);
    }

    @Override
    public long iterate() throws Exception {
        try (Directory directory = new ByteBuffersDirectory()) {
            try (IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig(new StandardAnalyzer()))) {
                Shards.run(threads, SHARDS, shard -> index(writer, shard));
            }
            try (DirectoryReader reader = DirectoryReader.open(directory)) {
                WrongResult.checkEqual("the number of documents", SHARDS * documentsPerShard, reader.numDocs());
                IndexSearcher searcher = new IndexSearcher(reader);
                return Shards.run(threads, SHARDS, shard -> search(searcher, shard));
            }
        }
    }

    private long index(IndexWriter writer, int shard) throws IOException {
        Rng rng = new Rng(shard);
        for (int i = 0; i < documentsPerShard; i++) {
            Document document = new Document();
            document.add(new NumericDocValuesField("key", shard * documentsPerShard + i));
            document.add(new IntPoint("year", rng.below(100)));
            document.add(new StoredField("title", words.sentence(rng, 5)));
            document.add(new TextField(BODY, words.sentence(rng, 20 + rng.below(160)), Field.Store.NO));
            writer.addDocument(document);
        }
        return 0;
    }

    private long search(IndexSearcher searcher, int shard) throws IOException {
        Rng rng = new Rng(SHARDS + shard);
        Digest digest = new Digest();
        for (int i = 0; i < queriesPerShard; i++) {
            Query query = query(rng);
            digest.add(searcher.count(query));
            for (ScoreDoc hit : searcher.search(query, TOP_HITS, RANKING).scoreDocs) {
                digest.add(searcher.doc(hit.doc).get("title"));
            }
        }
        return digest.value();
    }

    private Query query(Rng rng) {
        switch (rng.below(4)) {
            case 0:
                return new PhraseQuery(2, BODY, words.word(rng), words.word(rng));
            case 1:
                return new PrefixQuery(new Term(BODY, words.word(rng).substring(0, 4)));
            case 2:
                return new BooleanQuery.Builder().add(term(rng), Occur.SHOULD).add(term(rng), Occur.SHOULD)
                        .add(term(rng), Occur.MUST_NOT).build();
            default:
                int year = rng.below(80);
                return new BooleanQuery.Builder().add(term(rng), Occur.MUST)
                        .add(IntPoint.newRangeQuery("year", year, year + 20), Occur.FILTER).build();
        }
    }

    private Query term(Rng rng) {
        return new TermQuery(new Term(BODY, words.word(rng)));
    }
}
