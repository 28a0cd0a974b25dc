package winnow.workloads.apps;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.sax.SAXResult;
import javax.xml.transform.stream.StreamSource;
import org.apache.fop.apps.FOUserAgent;
import org.apache.fop.apps.FopFactory;
import org.apache.fop.apps.MimeConstants;
import winnow.workloads.Digest;
import winnow.workloads.Rng;
import winnow.workloads.Setup;
import winnow.workloads.Words;
import winnow.workloads.Workload;
import winnow.workloads.WrongResult;

/**
 * FOP lays out a generated XSL-FO book as a PDF. The checksum covers the text of the pages, with its positions, and
 * leaves out the dates and identifiers elsewhere in the file.
 */
public final class Fop implements Workload {
    private final URI base;
    private final int copies;
    private final String book;

    public Fop(Setup setup) throws IOException {
        System.setProperty("java.awt.headless", "true");
        base = setup.scratch().toURI();
        copies = setup.pick(1, 1, 5);
        book = book(setup.pick(1, 12, 24), setup.pick(2, 32, 50));
    }

    private static String book(int chapters, int sections) {
        Words words = new Words(5_000);
        Rng rng = new Rng(chapters);
        StringBuilder fo = new StringBuilder("<root xmlns='http://www.w3.org/1999/XSL/Format'><layout-master-set>"
                + "<simple-page-master master-name='page' page-width='210mm' page-height='297mm' margin='20mm'>"
                + "<region-body margin-bottom='15mm'/><region-after extent='10mm'/>"
                + "</simple-page-master></layout-master-set>");
        for (int chapter = 0; chapter < chapters; chapter++) {
            fo.append("<page-sequence master-reference='page'><static-content flow-name='xsl-region-after'>"
                    + "<block text-align='center'><page-number/></block></static-content>"
                    + "<flow flow-name='xsl-region-body' font-family='serif'>");
            for (int section = 0; section < sections; section++) {
                appendSection(fo, words, rng);
            }
            fo.append("</flow></page-sequence>");
        }
        return fo.append("</root>").toString();
    }

    private static void appendSection(StringBuilder fo, Words words, Rng rng) {
        fo.append("<block font-weight='bold' space-before='12pt' keep-with-next='always'>");
        fo.append(words.sentence(rng, 4)).append("</block>");
        for (int paragraph = 0; paragraph < 3; paragraph++) {
            fo.append("<block text-align='justify' space-after='6pt'>").append(words.sentence(rng, 30 + rng.below(60)));
            fo.append(" <inline font-style='italic'>").append(words.sentence(rng, 6)).append("</inline></block>");
        }
        fo.append("<table table-layout='fixed' width='100%'><table-column number-columns-repeated='3' "
                + "column-width='proportional-column-width(1)'/><table-body>");
        for (int row = 0; row < 4; row++) {
            fo.append("<table-row>");
            for (int column = 0; column < 3; column++) {
                fo.append("<table-cell border='0.5pt solid black' padding='2pt'><block>");
                fo.append(words.sentence(rng, 1 + rng.below(8))).append("</block></table-cell>");
            }
            fo.append("</table-row>");
        }
        fo.append("</table-body></table>");
    }

    @Override
    public long iterate() throws Exception {
        FopFactory factory = FopFactory.newInstance(base);
        Digest digest = new Digest();
        for (int copy = 0; copy < copies; copy++) {
            digestText(render(factory), digest);
        }
        return digest.value();
    }

    @SuppressWarnings("unchecked") // FOP's map of options is a raw type.
    private String render(FopFactory factory) throws Exception {
        FOUserAgent agent = factory.newFOUserAgent();
        // Uncompressed pages can be checked; a listener of our own keeps FOP from logging each page.
        agent.getRendererOptions().put("filterList", Map.of("default", List.of("null")));
        agent.getEventBroadcaster().addEventListener(event -> {});
        ByteArrayOutputStream pdf = new ByteArrayOutputStream();
        SAXResult layout = new SAXResult(factory.newFop(MimeConstants.MIME_PDF, agent, pdf).getDefaultHandler());
        TransformerFactory.newInstance().newTransformer().transform(new StreamSource(new StringReader(book)), layout);
        return pdf.toString(StandardCharsets.ISO_8859_1);
    }

    /** In a PDF page, the operators BT and ET enclose text. */
    private static void digestText(String pdf, Digest digest) {
        int begin = pdf.indexOf("\nBT\n");
        if (begin < 0) {
            throw new WrongResult("the PDF has no text");
        }
        while (begin >= 0) {
            int end = pdf.indexOf("\nET\n", begin);
            digest.add(pdf.substring(begin, end));
            begin = pdf.indexOf("\nBT\n", end);
        }
    }
}
