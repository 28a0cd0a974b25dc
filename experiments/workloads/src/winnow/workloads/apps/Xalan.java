package winnow.workloads.apps;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import javax.xml.transform.Templates;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import org.apache.xalan.processor.TransformerFactoryImpl;
import winnow.workloads.Digest;
import winnow.workloads.Resources;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Shards;
import winnow.workloads.Words;
import winnow.workloads.Workload;

/** Xalan turns generated XML order books into reports, on several threads that share one compiled stylesheet. */
public final class Xalan implements Workload {
    private final int threads;
    private final int transformations;
    private final String stylesheet;
    private final String[] documents;

    public Xalan(Setup setup) throws IOException {
        threads = setup.threads();
        transformations = setup.pick(4, 256, 800);
        stylesheet = Resources.read(Xalan.class, "orders.xsl");
        documents = new String[setup.pick(2, 8, 16)];
        Words words = new Words(2_000);
        for (int i = 0; i < documents.length; i++) {
            documents[i] = orderBook(words, new Rng(i), setup.pick(20, 200, 600));
        }
    }

    private static String orderBook(Words words, Rng rng, int orders) {
        StringBuilder xml = new StringBuilder("<orders>");
        for (int id = 0; id < orders; id++) {
            xml.append("<order id='").append(id).append("' customer='c").append(rng.skewedBelow(orders / 4));
            xml.append("'><note>").append(words.sentence(rng, 12)).append("</note>");
            for (int items = 1 + rng.below(6); items > 0; items--) {
                xml.append("<item count='").append(1 + rng.below(9)).append("' cents='").append(rng.below(100_000));
                xml.append("'>").append(words.word(rng)).append("</item>");
            }
            xml.append("</order>");
        }
        return xml.append("</orders>").toString();
    }

    @Override
    public long iterate() throws Exception {
        Templates templates = new TransformerFactoryImpl().newTemplates(source(stylesheet));
        return Shards.run(threads, transformations, shard -> {
            StringWriter report = new StringWriter();
            templates.newTransformer().transform(source(documents[shard % documents.length]), new StreamResult(report));
            return new Digest().add(report.toString()).value();
        });
    }

    private static StreamSource source(String xml) {
        return new StreamSource(new StringReader(xml));
    }
}
