package dev.tally.it.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tally.it.Waiting;
import dev.tally.local.Scratch;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, which can resolve no name and so reaches only loopback. */
final class Browser implements AutoCloseable {
    private static final Path SCREENSHOTS = Path.of("target/screenshots");

    private final ChromeDriver driver;
    private final Path downloads = Scratch.directory("downloads");

    Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Programs.need("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-sync",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-dev-shm-usage",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        // Chromium's sandbox refuses to run as root.
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(new File(Programs.need("chromedriver")))
                        .build(),
                options);
        driver.executeCdpCommand(
                "Browser.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", downloads.toString()));
        emulate(1280, 1100, "light");
    }

    void emulate(int width, int height, String scheme) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", width < 600));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    void open(String url) {
        driver.get(url);
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    void enter(String selector, String text) {
        find(selector).clear();
        find(selector).sendKeys(text, Keys.ENTER);
    }

    /** By the keyboard, as a click goes to a point, from which a refresh of the page may have moved the link. */
    void follow(String link) {
        find(link).sendKeys(Keys.ENTER);
    }

    /** Waits until the element is visible and shows these words. */
    void awaitText(String selector, String... words) {
        Waiting.patiently()
                .untilAsserted(
                        () -> assertThat(find(selector).getText()).as(selector).contains(words));
    }

    /** Waits until the first chart there has drawn these labels. */
    void awaitChart(String selector, String... labels) {
        Waiting.patiently()
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(() -> assertThat(find(selector + ".chart, " + selector + " .chart")
                                .getDomAttribute("aria-label"))
                        .contains(labels));
    }

    String value(String field) {
        return find(field).getDomProperty("value");
    }

    /** Presses the button, and gives the text of the file that is saved. */
    String download(String button) {
        follow(button);
        File[] saved = Waiting.patiently()
                .until(
                        () -> downloads.toFile().listFiles((folder, name) -> name.endsWith(".csv")),
                        files -> files.length == 1 && files[0].length() > 0);
        try {
            String text = Files.readString(saved[0].toPath());
            Files.delete(saved[0].toPath());
            return text;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The ratio by WCAG of an element's text to its background, which lies on the page's. */
    double contrast(String selector) {
        return ((Number) driver.executeScript("""
        const pixel = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
        const linear = (part) => (part <= 10 ? part / 3294.6 : ((part / 255 + 0.055) / 1.055) ** 2.4);
        const paint = (colour) => {
          pixel.fillStyle = colour;
          pixel.fillRect(0, 0, 1, 1);
          const [red, green, blue] = [...pixel.getImageData(0, 0, 1, 1).data].map(linear);
          return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
        };
        const [page, own] = [document.body, arguments[0]].map((each) => getComputedStyle(each));
        const [, behind, text] = [page.backgroundColor, own.backgroundColor, own.color].map(paint);
        return Math.max(behind / text, text / behind);""", find(selector))).doubleValue();
    }

    Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Script errors and breaches of the page's policy since the last call. Refused requests are the page's to handle. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.matches(".*/v1/.* Failed to load resource.*"))
                .toList();
    }

    /** On a phone, and then wide. */
    void screenshots(String name) throws IOException {
        emulate(390, 3600, "light");
        screenshot(name + "-phone");
        emulate(1280, 1700, "light");
        screenshot(name);
    }

    void screenshot(String name) throws IOException {
        Files.write(
                Files.createDirectories(SCREENSHOTS).resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
